-- Sets the snapshot KEYS[1] to ARGV[6] and its compact snapshot KEYS[2] to ARGV[7], unless the stored snapshot is newer.
-- KEYS[3] has the revisions at which the stream deleted snapshots after a retraction. A dry run passes neither value.
local newer, writer = inspectSnapshot(KEYS[1])
if newer or (not writer and (tonumber(redis.call('ZSCORE', KEYS[3], redis.sha1hex(KEYS[1])) or '') or 0) > revision) then
  return 'SUPERSEDED'
end
if ARGV[6] then
  redis.call('MSET', KEYS[1], ARGV[6], KEYS[2], ARGV[7])
end
return 'WRITTEN'
