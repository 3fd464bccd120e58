-- KEYS: a key that history does not name, then those that show whether a live job has written it.
-- ARGV[6] is the key's kind, and ARGV[7] 'delete' or 'rehearse'.
for i = 2, #KEYS do
  if ARGV[6] == 'users' or ARGV[6] == 'items' then
    if redis.call('EXISTS', KEYS[i]) == 1 then
      return 'SUPERSEDED'
    end
    failAfterEviction(ARGV[5])
  else
    local newer, writer = judge(KEYS[i])
    -- What the loader wrote never reaches history, however fresh it is.
    if newer and writer ~= 'loader' then
      return 'SUPERSEDED'
    end
  end
end
if redis.call('EXISTS', KEYS[1]) == 0 then
  return 'SUPERSEDED'
end
if ARGV[4] == 'beside' and ARGV[6] == 'eventSets' then
  return 'LEFT_TO_OTHER_JOB'
end
if ARGV[7] == 'delete' then
  redis.call('UNLINK', KEYS[1])
end
return 'WRITTEN'
