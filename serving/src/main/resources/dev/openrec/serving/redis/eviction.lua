-- Call this on finding no key where a newer value would show. Fails if Redis may have evicted that key.
-- evictedKeys is the count that INFO gave when the writer connected. It is absent or empty if no check is needed.
local function failAfterEviction(evictedKeys)
  if (evictedKeys or '') ~= ''
      and string.match(redis.call('INFO', 'stats'), '\nevicted_keys:(%d+)') ~= evictedKeys then
    error('EVICTED: Redis has evicted keys')
  end
end
