-- Removes an item that history does not name from a new: set, unless a job has written the item's version key.
-- KEYS: the new: set; the item's version key; the set's index. mode is 'write' or 'dry-run'.
local id, mode, evictedKeys = unpack(ARGV)

if redis.call('EXISTS', KEYS[2]) == 1 then
  return 'SUPERSEDED'
end
failAfterEviction(evictedKeys)
if mode == 'write' then
  redis.call('ZREM', KEYS[1], id)
  redis.call('ZREM', KEYS[3], id)
end
return 'WRITTEN'
