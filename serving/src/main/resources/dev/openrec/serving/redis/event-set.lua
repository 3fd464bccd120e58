-- Adds and removes members of event sets. It changes no set if a snapshot of their users is newer than this job's input.
-- KEYS: the users' snapshots; then the event sets.
-- ARGV[6] is 'first', or 'more' if this call continues the same set. ARGV[7] is the number of snapshots. ARGV[8] holds
-- two 16-bit numbers for each set: how many members to add, and how many to remove; it is empty in a dry run. For each
-- set there follow the pairs of score and member to add, and then the members to remove.
local snapshots = tonumber(ARGV[7])
for i = 1, snapshots do
  if inspectSnapshot(KEYS[i]) then
    return 'SUPERSEDED'
  end
end
if besideDataProcessor and ARGV[6] == 'first' and redis.call('EXISTS', unpack(KEYS, snapshots + 1)) > 0 then
  return 'LEFT_TO_DATA_PROCESSOR'
end
local call, unpack, readSizes, keys, args = redis.call, unpack, struct.unpack, KEYS, ARGV
local sizes, at = args[8], 9
for set = snapshots + 1, snapshots + #sizes / 4 do
  local added, removed = readSizes('>HH', sizes, 4 * (set - snapshots) - 3)
  local firstRemoved = at + 2 * added
  local nextSet = firstRemoved + removed
  if removed > 0 then
    call('ZREM', keys[set], unpack(args, firstRemoved, nextSet - 1))
  end
  if added > 0 then
    call('ZADD', keys[set], unpack(args, at, firstRemoved - 1))
  end
  at = nextSet
end
return 'WRITTEN'
