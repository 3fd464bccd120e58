-- KEYS: a user's or item's version, the entity, and its tie key.
-- ARGV: our version; the id; our revision; the withdrawn occurredAt values, each between commas; the argument of
-- failAfterEviction; 'ahead' if a stream has written what history may lack; and the entity's JSON, unless it is deleted.
-- Returns whether Redis holds, or may hold, a later mutation than ours.
local function profileIsNewer()
  -- Other writers store occurredAt in the unit that it came in, which its size shows.
  local function millis(digits)
    local number = tonumber(digits)
    if number < 1e9 then
      return number
    elseif number < 1e11 then
      return number * 1000
    end
    -- The digits are cut as text, since a double cannot hold nanoseconds.
    return tonumber(string.sub(digits, 1, #digits >= 18 and -7 or #digits >= 15 and -4 or -1))
  end
  local function parse(version)
    return string.match(version, '^(%-?%d+):([01])$')
  end
  local stored = stringAt(KEYS[1])
  if not stored then
    failAfterEviction(ARGV[5])
    -- An entity that has lost its version may be one that the stream has just written.
    local entity = ARGV[6] == 'ahead' and stringAt(KEYS[2])
    return entity and entity ~= ARGV[7]
  end
  local storedDigits, storedDeleted = parse(stored)
  if not storedDigits then
    return false
  end
  local storedAt = millis(storedDigits)
  if ARGV[4] ~= '' and string.find(ARGV[4], string.format(',%.0f,', storedAt), 1, true) then
    return false
  end
  local digits, deleted = parse(ARGV[1])
  local at = tonumber(digits)
  if stored == ARGV[1] or (storedAt == at and storedDeleted == deleted) then
    return tieSettledAfter(ARGV[3])
  end
  return storedAt > at or (storedAt == at and storedDeleted > deleted)
end
