-- Deletes the key KEYS[1] unless it is a sorted set.
if redis.call('TYPE', KEYS[1]).ok ~= 'zset' then
  redis.call('UNLINK', KEYS[1])
end
return 'WRITTEN'
