-- Shared by the scripts that a snapshot guards. ARGV[1..4] are a Fence: our revision, the bounds of a fresh asOfTime,
-- and 'beside' if another stream job is writing.
-- Returns whether a stored snapshot may hold input that we lack, and who wrote it: 'us', 'job', 'loader' or nil.
local function judge(snapshot)
  -- A time far ahead is broken rather than fresh. A job can run for hours, so Redis's own clock has a say too.
  local function plausible(seconds, bound)
    return seconds <= bound or seconds <= tonumber(redis.call('TIME')[1]) + 3600
  end
  local head = redis.pcall('GETRANGE', snapshot, 0, 47)
  if type(head) == 'table' and not string.find(head.err, 'WRONGTYPE', 1, true) then
    error(head)
  end
  if head == '' or type(head) == 'table' then
    return false, nil
  end
  local revision = string.match(head, '^{%s*"revision"%s*:%s*(%d+)')
  if revision then
    local stored, ours = tonumber(revision), tonumber(ARGV[1])
    return stored > ours and plausible(stored / 1000, math.max(ours / 1000 + 86400, tonumber(ARGV[3]))), 'us'
  end
  local stored = redis.call('GET', snapshot)
  local asOf = tonumber(string.match(stored, '"asOfTime"%s*:%s*"?([%d.eE+]+)') or '')
  if not asOf then
    return false, nil
  end
  local fresh = asOf > tonumber(ARGV[2]) and plausible(asOf, tonumber(ARGV[3]))
  -- OpenRec's one-off loader writes snapshots too, but only its stream job stamps them.
  return fresh, string.find(stored, '"catalogSha256"', 1, true) and 'job' or 'loader'
end
