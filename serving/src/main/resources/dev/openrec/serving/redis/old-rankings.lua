-- Deletes those of KEYS[2..] that the register KEYS[1] has from before the pass ARGV[1].
for i = 2, #KEYS do
  if (tonumber(redis.call('ZSCORE', KEYS[1], KEYS[i]) or '') or math.huge) < tonumber(ARGV[1]) then
    redis.call('UNLINK', KEYS[i])
    redis.call('ZREM', KEYS[1], KEYS[i])
  end
end
return 'WRITTEN'
