-- KEYS[2] is one of the user's event sets. ARGV[4] is 'first' unless this continues an earlier call for the same set.
-- Pairs of score and member follow; an empty score removes the member.
local newer, otherJob = judge()
if newer then
  return 'SUPERSEDED'
end
-- That job writes sets apart from snapshots, so its snapshot says nothing about how new a set is.
if otherJob and ARGV[4] == 'first' and redis.call('EXISTS', KEYS[2]) == 1 then
  return 'LEFT_TO_OTHER_JOB'
end
for i = 5, #ARGV, 2 do
  if ARGV[i] == '' then
    redis.call('ZREM', KEYS[2], ARGV[i + 1])
  else
    redis.call('ZADD', KEYS[2], ARGV[i], ARGV[i + 1])
  end
end
return 'WRITTEN'
