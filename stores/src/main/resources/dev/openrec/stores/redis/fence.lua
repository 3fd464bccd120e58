-- Shared by the scripts that a snapshot guards. KEYS[1] is the snapshot; ARGV[1..3] are the fields of a Fence.
-- Returns whether the stored snapshot may hold input that we lack, and whether another stream job wrote it.
local function judge()
  local head = redis.call('GETRANGE', KEYS[1], 0, 47)
  if head == '' then
    return false, false
  end
  local revision = string.match(head, '^{%s*"revision"%s*:%s*(%d+)')
  if revision then
    return tonumber(revision) > tonumber(ARGV[1]), false
  end
  local stored = redis.call('GET', KEYS[1])
  local asOf = tonumber(string.match(stored, '"asOfTime"%s*:%s*"?([%d.eE+]+)') or '')
  if not asOf then
    return false, false
  end
  local fresh = asOf > tonumber(ARGV[2]) and asOf <= tonumber(ARGV[3])
  -- OpenRec's one-off loader writes snapshots too, but only its stream job stamps them.
  return fresh, string.find(stored, '"catalogSha256"', 1, true) ~= nil
end
