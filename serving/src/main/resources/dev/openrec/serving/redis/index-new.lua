-- Brings the index of a new: set up to date for some items. An item is indexed if it is in the set and has a version
-- key.
-- KEYS: the new: set; its index; then each item's version key.
-- ARGV: each item's id.
for i, id in ipairs(ARGV) do
  local score = redis.call('ZSCORE', KEYS[1], id)
  if not score then
    redis.call('ZREM', KEYS[2], id)
  elseif redis.call('EXISTS', KEYS[i + 2]) == 1 then
    redis.call('ZADD', KEYS[2], score, id)
  end
end
return 'WRITTEN'
