-- KEYS: the item's version, its scene's new: set, its tie key, and the set's index.
-- ARGV: our version, the id, the score, 'add' or 'rescore', and our revision, which is empty for a stream.
local stored = stringAt(KEYS[1])
if ARGV[5] == '' then
  -- A stream has the latest version, even if Redis has lost the key that says so.
  if stored and stored ~= ARGV[1] then
    return 'SUPERSEDED'
  end
elseif stored ~= ARGV[1] or tieSettledAfter(ARGV[5]) then
  return 'SUPERSEDED'
end
if ARGV[4] == 'add' or redis.call('ZSCORE', KEYS[2], ARGV[2]) then
  redis.call('ZADD', KEYS[2], ARGV[3], ARGV[2])
  redis.call('ZADD', KEYS[4], ARGV[3], ARGV[2])
end
return 'WRITTEN'
