-- KEYS: the item's version, its scene's new: set, and its tie key.
-- ARGV: our version, the id, the score, 'add' or 'rescore', and our revision.
if redis.call('GET', KEYS[1]) ~= ARGV[1] or tieSettledAfter(ARGV[5]) then
  return 'SUPERSEDED'
end
if ARGV[4] == 'add' then
  redis.call('ZADD', KEYS[2], ARGV[3], ARGV[2])
else
  redis.call('ZADD', KEYS[2], 'XX', ARGV[3], ARGV[2])
end
return 'WRITTEN'
