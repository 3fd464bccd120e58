-- Reads a snapshot that has no revision, and that openrec therefore did not write. head is its first 512 bytes.
-- Returns its asOfTime, or nil if it has none, and its writer: 'data-processor' or 'loader' (OpenRec's one-off loader).
local function readForeignSnapshot(key, head)
  -- Only data-processor stamps its snapshots with the catalog's hash.
  local function read(json)
    return tonumber(string.match(json, '"asOfTime"%s*:%s*"?([%d.eE+]+)[",}%s]') or ''),
      string.find(json, '"catalogSha256"', 1, true)
  end
  -- data-processor puts both fields near the start, so a large snapshot need not be read whole.
  local asOf, stamped = read(head)
  if not (asOf and stamped) and #head == 512 then
    asOf, stamped = read(redis.call('GETRANGE', key, 0, 65535))
  end
  return asOf, stamped and 'data-processor' or 'loader'
end
