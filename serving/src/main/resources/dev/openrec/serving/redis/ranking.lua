-- Replaces the sorted set KEYS[2], and enters it in the register KEYS[1] under the pass ARGV[1]. Pairs of score and
-- member follow. The register comes first: a full Redis refuses a script only at a first write that takes memory.
redis.call('ZADD', KEYS[1], ARGV[1], KEYS[2])
redis.call('UNLINK', KEYS[2])
for from = 2, #ARGV, 1000 do
  redis.call('ZADD', KEYS[2], unpack(ARGV, from, math.min(from + 999, #ARGV)))
end
return 'WRITTEN'
