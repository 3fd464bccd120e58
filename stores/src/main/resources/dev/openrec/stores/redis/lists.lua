-- KEYS[1] lists the keys of one user's recommendations, which go. The other KEYS take their place.
-- ARGV[1] is how many seconds they live, and each further one is its key's value.
for _, key in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  redis.call('DEL', key)
end
redis.call('DEL', KEYS[1])
for i = 2, #KEYS do
  redis.call('SET', KEYS[i], ARGV[i], 'EX', ARGV[1])
  redis.call('RPUSH', KEYS[1], KEYS[i])
end
if #KEYS > 1 then
  redis.call('EXPIRE', KEYS[1], ARGV[1])
end
return 'WRITTEN'
