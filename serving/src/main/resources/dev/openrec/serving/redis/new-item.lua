-- Adds an item to a new: set and its index, if Redis holds the same version of the item.
-- KEYS: the item's version key; the new: set; the item's tie key; the set's index.
-- The action 'rescore' only corrects the score of an item that is already in the set. A stream passes no revision.
local version, id, score, action, revision = unpack(ARGV)

local stored = stringAt(KEYS[1])
if revision == '' then
  -- A stream has the latest version, even if Redis has lost the version key.
  if stored and stored ~= version then
    return 'SUPERSEDED'
  end
elseif stored ~= version or tieResolvedAfter(revision) then
  return 'SUPERSEDED'
end
if action == 'add' or redis.call('ZSCORE', KEYS[2], id) then
  redis.call('ZADD', KEYS[2], score, id)
  redis.call('ZADD', KEYS[4], score, id)
end
return 'WRITTEN'
