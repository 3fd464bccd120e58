-- KEYS: a new: set, and an item's version. ARGV: the item's id, and 'delete' or 'rehearse'.
if redis.call('EXISTS', KEYS[2]) == 1 then
  return 'SUPERSEDED'
end
if ARGV[2] == 'delete' then
  redis.call('ZREM', KEYS[1], ARGV[1])
end
return 'WRITTEN'
