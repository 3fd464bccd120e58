-- Deletes an expired snapshot and its compact snapshot.
-- KEYS: the snapshot; the compact snapshot; the sorted set of retracted snapshots.
-- ARGV[6] is the time of the entity's last event. mode is 'stream', 'write' or 'dry-run'.
local lastEventTime, mode = tonumber(ARGV[6]), ARGV[7]

if mode == 'stream' then
  -- If a retraction has made the entity idle, a batch job that lacks the retraction must not write the snapshot again.
  local head = redis.pcall('GETRANGE', KEYS[1], 0, 16383)
  local storedTime = type(head) == 'string' and tonumber(string.match(head, ',"sourceWatermark":(%d+)') or '')
  if storedTime and storedTime > math.max(0, lastEventTime) then
    redis.call('ZADD', KEYS[3], ARGV[1], redis.sha1hex(KEYS[1]))
    redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', string.format('%.0f', revision - 86400000))
  end
elseif inspectSnapshot(KEYS[1]) then
  return 'SUPERSEDED'
end
if mode ~= 'dry-run' then
  redis.call('UNLINK', KEYS[1], KEYS[2])
end
return 'WRITTEN'
