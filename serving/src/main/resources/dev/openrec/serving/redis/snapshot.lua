-- Sets the snapshot KEYS[1] to the JSON in ARGV[6], unless the stored one is newer. A dry run passes no JSON.
if inspectSnapshot(KEYS[1]) then
  return 'SUPERSEDED'
end
if ARGV[6] then
  redis.call('SET', KEYS[1], ARGV[6])
end
return 'WRITTEN'
