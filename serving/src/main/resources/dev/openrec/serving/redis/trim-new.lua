-- Removes openrec's oldest items from a new: set that is over its limit. Members that other jobs wrote do not count.
-- To keep Redis responsive, one call removes at most 1000 items, and returns 'UNFINISHED' if more must go.
-- KEYS: the new: set; its index, in which the empty member marks the index as complete.
-- ARGV: the limit.
local limit = tonumber(ARGV[1])
local members = redis.call('ZCARD', KEYS[1])
if members <= limit then
  return 'WRITTEN'
end
local ours = redis.call('ZCARD', KEYS[2])
if redis.call('ZSCORE', KEYS[2], '') then
  ours = ours - 1
elseif ours ~= members then
  return 'UNINDEXED'
end
local excess = ours - limit
if excess <= 0 then
  return 'WRITTEN'
end
local oldest = redis.call('ZRANGE', KEYS[2], 0, math.min(excess, 1000) - 1)
redis.call('ZREM', KEYS[1], unpack(oldest))
redis.call('ZREM', KEYS[2], unpack(oldest))
return #oldest < excess and 'UNFINISHED' or 'WRITTEN'
