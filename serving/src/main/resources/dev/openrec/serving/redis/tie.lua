-- Shared by the scripts that a profile's version guards. KEYS[3] is the profile's tie key.
-- Unlike GET, MGET takes a key of another type as absent.
local function stringAt(key)
  return redis.call('MGET', key)[1]
end

-- Two mutations can have one version. Returns whether a stream has chosen between them after the given revision.
local function tieSettledAfter(revision)
  return (tonumber(stringAt(KEYS[3]) or '') or 0) > tonumber(revision)
end
