-- Shared by the scripts that a profile's version guards. KEYS[3] is the profile's tie key.
-- Two mutations can have one version. Returns whether a stream has chosen between them after the given revision.
local function tieSettledAfter(revision)
  return (tonumber(redis.call('GET', KEYS[3]) or '') or 0) > tonumber(revision)
end
