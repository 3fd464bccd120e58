-- KEYS[1] is the snapshot, and ARGV[5] its JSON, unless this is a rehearsal.
if judge(KEYS[1]) then
  return 'SUPERSEDED'
end
if ARGV[5] then
  redis.call('SET', KEYS[1], ARGV[5])
end
return 'WRITTEN'
