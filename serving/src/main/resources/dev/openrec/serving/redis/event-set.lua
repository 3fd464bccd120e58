-- Adds and removes members of event sets. It changes no set if a snapshot of their users is newer than this job's input.
-- KEYS: the users' snapshots; then the event sets.
-- ARGV[6] is 'first', or 'more' if this call continues the same set. ARGV[7] is the number of snapshots. For each set
-- there follow the number of members to add, the number to remove, the pairs of score and member to add, and the members
-- to remove. A dry run passes none of these.
local snapshots = tonumber(ARGV[7])
for i = 1, snapshots do
  if inspectSnapshot(KEYS[i]) then
    return 'SUPERSEDED'
  end
end
if besideDataProcessor and ARGV[6] == 'first' and redis.call('EXISTS', unpack(KEYS, snapshots + 1)) > 0 then
  return 'LEFT_TO_DATA_PROCESSOR'
end
local call, unpack, keys, args = redis.call, unpack, KEYS, ARGV
local at = 8
for set = snapshots + 1, args[at] and #keys or 0 do
  local firstRemoved = at + 2 + 2 * args[at]
  local nextSet = firstRemoved + args[at + 1]
  if firstRemoved < nextSet then
    call('ZREM', keys[set], unpack(args, firstRemoved, nextSet - 1))
  end
  if at + 2 < firstRemoved then
    call('ZADD', keys[set], unpack(args, at + 2, firstRemoved - 1))
  end
  at = nextSet
end
return 'WRITTEN'
