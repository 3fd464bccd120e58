-- KEYS[1] is the snapshot, and ARGV[6] its JSON, unless this is a rehearsal.
if judge(KEYS[1]) then
  return 'SUPERSEDED'
end
if ARGV[6] then
  redis.call('SET', KEYS[1], ARGV[6])
end
return 'WRITTEN'
