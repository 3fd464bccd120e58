-- KEYS[4..] are the new: sets that must not hold the item. ARGV[4] is the entity's JSON, unless it is deleted.
if profileIsNewer() then
  return 'SUPERSEDED'
end
for i = 4, #KEYS do
  if redis.call('TYPE', KEYS[i]).ok == 'zset' then
    redis.call('ZREM', KEYS[i], ARGV[2])
  end
end
if ARGV[4] then
  redis.call('MSET', KEYS[1], ARGV[1], KEYS[2], ARGV[4])
else
  redis.call('SET', KEYS[1], ARGV[1])
  redis.call('DEL', KEYS[2])
end
return 'WRITTEN'
