-- KEYS: the item's version and its scene's new: set. ARGV: our version, the id, the score, and 'add' or 'rescore'.
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
  return 'SUPERSEDED'
end
if ARGV[4] == 'add' then
  redis.call('ZADD', KEYS[2], ARGV[3], ARGV[2])
else
  redis.call('ZADD', KEYS[2], 'XX', ARGV[3], ARGV[2])
end
return 'WRITTEN'
