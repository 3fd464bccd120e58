-- Returns 'LEFT_TO_DATA_PROCESSOR' if data-processor wrote any of the snapshots in KEYS after foreignAfter. Writes
-- nothing.
for _, snapshot in ipairs(KEYS) do
  local newer, writer = inspectSnapshot(snapshot)
  if newer and writer == 'data-processor' then
    return 'LEFT_TO_DATA_PROCESSOR'
  end
end
return 'WRITTEN'
