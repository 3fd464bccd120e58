-- KEYS: a new: set, an item's version, and the set's index.
-- ARGV: the item's id, 'delete' or 'rehearse', and the argument of failAfterEviction.
if redis.call('EXISTS', KEYS[2]) == 1 then
  return 'SUPERSEDED'
end
failAfterEviction(ARGV[3])
if ARGV[2] == 'delete' then
  redis.call('ZREM', KEYS[1], ARGV[1])
  redis.call('ZREM', KEYS[3], ARGV[1])
end
return 'WRITTEN'
