-- Replaces a sorted set, and records in the key registry which pass wrote it.
-- KEYS: the key registry; the sorted set.
-- ARGV: the pass's number; then pairs of score and member.

-- The registry is written first, since a full Redis refuses a script only at its first write that takes memory.
redis.call('ZADD', KEYS[1], ARGV[1], KEYS[2])
redis.call('UNLINK', KEYS[2])
for from = 2, #ARGV, 1000 do
  redis.call('ZADD', KEYS[2], unpack(ARGV, from, math.min(from + 999, #ARGV)))
end
return 'WRITTEN'
