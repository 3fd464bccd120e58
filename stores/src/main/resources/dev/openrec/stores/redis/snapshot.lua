-- ARGV[4] is the snapshot.
if judge() then
  return 'SUPERSEDED'
end
redis.call('SET', KEYS[1], ARGV[4])
return 'WRITTEN'
