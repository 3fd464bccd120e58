-- KEYS: a new: set, its index, and then the version key of each id in ARGV. Makes the index right about those ids.
for i, id in ipairs(ARGV) do
  local score = redis.call('ZSCORE', KEYS[1], id)
  if not score then
    redis.call('ZREM', KEYS[2], id)
  elseif redis.call('EXISTS', KEYS[i + 2]) == 1 then
    redis.call('ZADD', KEYS[2], score, id)
  end
end
return 'WRITTEN'
