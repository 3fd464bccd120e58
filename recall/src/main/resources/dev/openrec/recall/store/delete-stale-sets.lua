-- Deletes the sorted sets that, according to the key registry, an earlier pass wrote last.
-- KEYS: the key registry; then the sorted sets to look at.
-- ARGV: the current pass's number.
for i = 2, #KEYS do
  if (tonumber(redis.call('ZSCORE', KEYS[1], KEYS[i]) or '') or math.huge) < tonumber(ARGV[1]) then
    redis.call('UNLINK', KEYS[i])
    redis.call('ZREM', KEYS[1], KEYS[i])
  end
end
return 'WRITTEN'
