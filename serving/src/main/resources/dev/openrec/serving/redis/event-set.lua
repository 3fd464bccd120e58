-- KEYS: a user's snapshot, and one of the user's event sets. ARGV[6] is 'first' unless this continues an earlier call
-- for the same set. Pairs of score and member follow; an empty score removes the member.
if judge(KEYS[1]) then
  return 'SUPERSEDED'
end
if ARGV[4] == 'beside' and ARGV[6] == 'first' and redis.call('EXISTS', KEYS[2]) == 1 then
  return 'LEFT_TO_OTHER_JOB'
end
local scored = {}
for i = 7, #ARGV, 2 do
  if ARGV[i] == '' then
    redis.call('ZREM', KEYS[2], ARGV[i + 1])
  else
    scored[#scored + 1] = ARGV[i]
    scored[#scored + 1] = ARGV[i + 1]
  end
end
if #scored > 0 then
  redis.call('ZADD', KEYS[2], unpack(scored))
end
return 'WRITTEN'
