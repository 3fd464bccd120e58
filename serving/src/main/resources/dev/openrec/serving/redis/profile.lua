-- KEYS[4..] are the new: sets that must not hold the item, and their indexes.
if profileIsNewer() then
  return 'SUPERSEDED'
end
for i = 4, #KEYS do
  if redis.call('TYPE', KEYS[i]).ok == 'zset' then
    redis.call('ZREM', KEYS[i], ARGV[2])
  end
end
if ARGV[7] then
  redis.call('MSET', KEYS[1], ARGV[1], KEYS[2], ARGV[7])
else
  redis.call('SET', KEYS[1], ARGV[1])
  redis.call('UNLINK', KEYS[2])
end
return 'WRITTEN'
