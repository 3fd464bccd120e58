-- KEYS are snapshots. Tells whether another stream job has written any of them after the second in ARGV[2].
for _, snapshot in ipairs(KEYS) do
  local newer, writer = judge(snapshot)
  if newer and writer == 'job' then
    return 'LEFT_TO_OTHER_JOB'
  end
end
return 'WRITTEN'
