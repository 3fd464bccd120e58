-- Shared by the scripts that a snapshot guards. ARGV[1..4] are a Fence: our revision, the bounds of a fresh asOfTime,
-- and 'beside' if another stream job may be writing. ARGV[5] is the argument of failAfterEviction.
-- Returns whether a stored snapshot may hold input that we lack, and who wrote it: 'us', 'job', 'loader' or nil.
local function judge(snapshot)
  -- A time far ahead is broken rather than fresh. A job can run for hours, so Redis's own clock has a say too.
  local function plausible(seconds, bound)
    return seconds <= bound or seconds <= tonumber(redis.call('TIME')[1]) + 3600
  end
  local head = redis.pcall('GETRANGE', snapshot, 0, 511)
  if type(head) == 'table' and not string.find(head.err, 'WRONGTYPE', 1, true) then
    error(head.err)
  end
  if head == '' or type(head) == 'table' then
    failAfterEviction(ARGV[5])
    return false, nil
  end
  local revision = string.match(head, '^{%s*"revision"%s*:%s*(%d+)')
  if revision then
    local stored, ours = tonumber(revision), tonumber(ARGV[1])
    return stored > ours and plausible(stored / 1000, math.max(ours / 1000 + 86400, tonumber(ARGV[3]))), 'us'
  end
  -- OpenRec's one-off loader writes snapshots too, but only its stream job stamps them.
  local function read(json)
    return tonumber(string.match(json, '"asOfTime"%s*:%s*"?([%d.eE+]+)[",}%s]') or ''),
      string.find(json, '"catalogSha256"', 1, true)
  end
  -- That job puts both near the start, and a snapshot can be large.
  local asOf, stamped = read(head)
  if not (asOf and stamped) and #head == 512 then
    asOf, stamped = read(redis.call('GETRANGE', snapshot, 0, 65535))
  end
  if not asOf then
    return false, nil
  end
  return asOf > tonumber(ARGV[2]) and plausible(asOf, tonumber(ARGV[3])), stamped and 'job' or 'loader'
end
