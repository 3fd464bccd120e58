-- Sets the snapshot KEYS[1] to ARGV[6] and its compact snapshot KEYS[2] to ARGV[7], unless the stored snapshot is newer.
-- A dry run passes neither value.
if inspectSnapshot(KEYS[1]) then
  return 'SUPERSEDED'
end
if ARGV[6] then
  redis.call('MSET', KEYS[1], ARGV[6], KEYS[2], ARGV[7])
end
return 'WRITTEN'
