-- KEYS: a new: set and its index. ARGV[1] is how many of our items the set keeps.
-- One call removes a bounded number, to keep Redis responsive; 'UNFINISHED' asks for another.
local room = tonumber(ARGV[1])
local members = redis.call('ZCARD', KEYS[1])
if members <= room then
  return 'WRITTEN'
end
local ours = redis.call('ZCARD', KEYS[2])
if redis.call('ZSCORE', KEYS[2], '') then
  ours = ours - 1
elseif ours ~= members then
  return 'UNINDEXED'
end
local excess = ours - room
if excess <= 0 then
  return 'WRITTEN'
end
local oldest = redis.call('ZRANGE', KEYS[2], 0, math.min(excess, 1000) - 1)
redis.call('ZREM', KEYS[1], unpack(oldest))
redis.call('ZREM', KEYS[2], unpack(oldest))
return #oldest < excess and 'UNFINISHED' or 'WRITTEN'
