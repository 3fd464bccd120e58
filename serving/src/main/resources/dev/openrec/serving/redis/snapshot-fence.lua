-- Shared by the scripts that check a snapshot before they write. The first five arguments come from FenceScriptArguments.
local revision, foreignAfter, foreignUpTo = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local besideDataProcessor, evictedKeys = ARGV[4] == 'beside', ARGV[5]

-- A time far in the future marks a broken snapshot, not a fresh one. A job can run for hours after it fixed the bound,
-- so a time up to an hour past Redis's own clock is plausible too.
local function plausible(seconds, bound)
  return seconds <= bound or seconds <= tonumber(redis.call('TIME')[1]) + 3600
end

-- Returns whether the stored snapshot may contain input that this job lacks, and who wrote it: 'openrec',
-- 'data-processor', 'loader', or nil if it is missing or damaged.
local function inspectSnapshot(key)
  local head = redis.pcall('GETRANGE', key, 0, 511)
  if type(head) == 'table' and not string.find(head.err, 'WRONGTYPE', 1, true) then
    error(head.err)
  end
  if head == '' or type(head) == 'table' then
    failAfterEviction(evictedKeys)
    return false, nil
  end
  local stored = tonumber(string.match(head, '^{%s*"revision"%s*:%s*(%d+)') or '')
  if stored then
    return stored > revision and plausible(stored / 1000, math.max(revision / 1000 + 86400, foreignUpTo)), 'openrec'
  end
  local asOf, writer = readForeignSnapshot(key, head)
  if not asOf then
    return false, nil
  end
  return asOf > foreignAfter and plausible(asOf, foreignUpTo), writer
end
