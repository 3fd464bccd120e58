-- KEYS: a user's or item's version, the entity, and its tie key. ARGV: our version, the id, and our revision.
-- Returns whether Redis holds a later mutation than ours.
local function profileIsNewer()
  local function parse(version)
    local occurredAt, deleted = string.match(version or '', '^(%-?%d+):([01])$')
    return tonumber(occurredAt or ''), deleted
  end
  -- Unlike GET, MGET takes a key of another type as absent.
  local storedAt, storedDeleted = parse(redis.call('MGET', KEYS[1])[1])
  local at, deleted = parse(ARGV[1])
  if storedAt == at and storedDeleted == deleted then
    return tieSettledAfter(ARGV[3])
  end
  return storedAt and (storedAt > at or (storedAt == at and storedDeleted > deleted))
end
