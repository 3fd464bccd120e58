-- A missing key normally proves that Redis has no newer value. Call this on finding a key missing: it fails if Redis
-- may have evicted the key. evictedKeys is INFO's count from when the writer connected; nil or empty turns the check
-- off. Redis evicts nothing while a script runs, so one check is enough.
local evictionChecked = false
local function failAfterEviction(evictedKeys)
  if not evictionChecked and (evictedKeys or '') ~= ''
      and string.match(redis.call('INFO', 'stats'), '\nevicted_keys:(%d+)') ~= evictedKeys then
    error('EVICTED: Redis has evicted keys')
  end
  evictionChecked = true
end
