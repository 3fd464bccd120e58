-- KEYS[1] is a new: set. ARGV: how many of our items it keeps, and the text around an id in its version key.
-- A member without a version key came from another writer: it stays, and takes no place from ours.
-- One call removes a bounded number, to keep Redis responsive; 'UNFINISHED' asks for another.
local room = tonumber(ARGV[1])
if redis.call('ZCARD', KEYS[1]) <= room then
  return 'WRITTEN'
end
local rank, removed = 0, 0
while removed < 10000 do
  local page = redis.call('ZREVRANGE', KEYS[1], rank, rank + 999)
  if #page == 0 then
    return 'WRITTEN'
  end
  for _, id in ipairs(page) do
    local ours = redis.call('EXISTS', ARGV[2] .. id .. ARGV[3])
    if ours == 1 and room == 0 then
      removed = removed + redis.call('ZREM', KEYS[1], id)
    else
      room = room - ours
      rank = rank + 1
    end
  end
end
return 'UNFINISHED'
