-- KEYS: the entity's version, the entity, its tie key, then each new: set that must not hold it.
-- ARGV: our version, the id, our revision, and the entity's JSON unless it is deleted.
local function parse(version)
  local occurredAt, deleted = string.match(version or '', '^(%-?%d+):([01])$')
  return tonumber(occurredAt or ''), deleted
end
local storedAt, storedDeleted = parse(redis.call('GET', KEYS[1]))
local at, deleted = parse(ARGV[1])
if storedAt and (storedAt > at or (storedAt == at and storedDeleted > deleted)) then
  return 'SUPERSEDED'
end
if storedAt == at and storedDeleted == deleted and tieSettledAfter(ARGV[3]) then
  return 'SUPERSEDED'
end
for i = 4, #KEYS do
  redis.call('ZREM', KEYS[i], ARGV[2])
end
if ARGV[4] then
  redis.call('MSET', KEYS[1], ARGV[1], KEYS[2], ARGV[4])
else
  redis.call('SET', KEYS[1], ARGV[1])
  redis.call('DEL', KEYS[2])
end
return 'WRITTEN'
