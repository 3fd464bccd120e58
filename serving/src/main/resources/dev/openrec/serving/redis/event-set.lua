-- Adds and removes members of a user's event set, unless the user's snapshot is newer than this job's input.
-- KEYS: the user's snapshot; the event set.
-- ARGV[6] is 'first', or 'more' if this call continues the same set. Pairs of score and member follow; an empty score
-- removes the member.
if inspectSnapshot(KEYS[1]) then
  return 'SUPERSEDED'
end
if besideDataProcessor and ARGV[6] == 'first' and redis.call('EXISTS', KEYS[2]) == 1 then
  return 'LEFT_TO_DATA_PROCESSOR'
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
