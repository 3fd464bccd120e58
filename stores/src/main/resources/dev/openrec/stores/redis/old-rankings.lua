-- Deletes the keys that the register KEYS[1] has from before the pass ARGV[1].
-- One call deletes a bounded number, to keep Redis responsive; 'UNFINISHED' asks for another.
local old = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', '(' .. ARGV[1], 'LIMIT', 0, 1000)
if #old == 0 then
  return 'WRITTEN'
end
redis.call('UNLINK', unpack(old))
redis.call('ZREM', KEYS[1], unpack(old))
return 'UNFINISHED'
