-- Sets the key KEYS[1] to ARGV[2], but only if its current value is ARGV[1].
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
  return 'SUPERSEDED'
end
redis.call('SET', KEYS[1], ARGV[2])
return 'WRITTEN'
