-- KEYS[1] must be a sorted set, or absent.
if redis.call('TYPE', KEYS[1]).ok ~= 'zset' then
  redis.call('UNLINK', KEYS[1])
end
return 'WRITTEN'
