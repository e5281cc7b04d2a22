-- Counts a batch of articles: the highest rev of each replaces what an earlier one added.
-- Lua has no rollback, so everything is read and computed before the first write.
local sources_key, prefix = KEYS[1], ARGV[1]
local layout, rows = cmsgpack.unpack(ARGV[2])
local now = tonumber(redis.call('TIME')[1])
local COLUMN = {negative = 1, neutral = 2, positive = 3}
local CHUNK = 1000 -- unpack() takes a few thousand values at most.

local function read_many(command, key, names)
  local values = {}
  for first = 1, #names, CHUNK do
    local last = math.min(first + CHUNK - 1, #names)
    local part = key and redis.call(command, key, unpack(names, first, last))
      or redis.call(command, unpack(names, first, last))
    for i = 1, #part do values[first + i - 1] = part[i] end
  end
  return values
end

-- Sources past the cap are counted together.
local sources, admitted = {}, {}
local room = layout.max_sources - redis.call('ZCOUNT', sources_key, now - layout.remember, '+inf')
local function source_name(source)
  if not sources[source] then
    local seen = tonumber(redis.call('ZSCORE', sources_key, source))
    local known = seen and seen >= now - layout.remember
    if known or room > 0 then
      room = known and room or room - 1
      admitted[#admitted + 1] = source
      sources[source] = source
    else
      sources[source] = 'other'
    end
  end
  return sources[source]
end

local function change(changes, name, column, score, sign)
  local cell = changes[name]
  if not cell then
    cell = {0, 0, 0, 0}
    changes[name] = cell
  end
  cell[column] = cell[column] + sign
  cell[4] = cell[4] + sign * score
end

local steps = layout.steps
for _, step in ipairs(steps) do step.buckets = {} end

-- An article is {rev, published, language, source, column, score, then company, column, score for each}.
local function apply(article, sign)
  local language, source = 'lang:' .. article[3], 'source:' .. article[4]
  for s = 1, #steps do
    local step = steps[s]
    local start = article[2] - article[2] % step.seconds
    if start + step.kept > now then
      local bucket = step.buckets[start]
      if not bucket then
        bucket = {mood = {}, companies = {}}
        step.buckets[start] = bucket
      end
      change(bucket.mood, 'all', article[5], article[6], sign)
      change(bucket.mood, language, article[5], article[6], sign)
      change(bucket.mood, source, article[5], article[6], sign)
      for i = 7, #article, 3 do
        change(bucket.companies, article[i], article[i + 1], article[i + 2], sign)
      end
    end
  end
end

local function whole(score) return math.floor(score * layout.scale + 0.5) end

local keys = {}
for i = 1, #rows do keys[i] = prefix .. rows[i][1] end
local stored = read_many('MGET', nil, keys)
local latest, expiry = {}, {}
for i = 1, #rows do
  local row, key = rows[i], keys[i]
  local old = latest[key] or (stored[i] and cmsgpack.unpack(stored[i]))
  if not old or row[2] > old[1] then
    local published = math.floor(row[3])
    local until_time = math.max(published, tonumber(string.sub(row[2], 1, 12), 16) / 1000) + layout.remember
    if old or until_time > now then
      local new = {row[2], published, row[4], source_name(row[5]), COLUMN[row[6]], whole(row[7])}
      for _, company in ipairs(row[8]) do
        local n = #new
        new[n + 1], new[n + 2], new[n + 3] = company[1], COLUMN[company[2]], whole(company[3])
      end
      if old then apply(old, -1) end
      apply(new, 1)
      latest[key] = new
      expiry[key] = math.floor(math.max(until_time, old and old[2] + layout.remember or 0, now + 1))
    end
  end
end

local writes = {}
local function plan(key, changes, expires)
  local names = {}
  for name in pairs(changes) do names[#names + 1] = name end
  if #names == 0 then return end
  local values, pairs_out = read_many('HMGET', key, names), {}
  for i = 1, #names do
    local cell = changes[names[i]]
    local a, b, c, sum = 0, 0, 0, 0
    if values[i] then a, b, c, sum = string.match(values[i], '^(%S+) (%S+) (%S+) (%S+)$') end
    pairs_out[2 * i - 1] = names[i]
    pairs_out[2 * i] = string.format('%d %d %d %d', a + cell[1], b + cell[2], c + cell[3], sum + cell[4])
  end
  writes[#writes + 1] = {key, pairs_out, string.format('%d', expires)}
end
for _, step in ipairs(steps) do
  for start, bucket in pairs(step.buckets) do
    for name, changes in pairs(bucket) do
      plan(string.format('%s%s:%s:%d', ARGV[3], name, step.name, start), changes, start + step.kept)
    end
  end
end

for _, write in ipairs(writes) do
  local key, values = write[1], write[2]
  for first = 1, #values, CHUNK do
    redis.call('HSET', key, unpack(values, first, math.min(first + CHUNK - 1, #values)))
  end
  redis.call('EXPIREAT', key, write[3])
end
for key, article in pairs(latest) do
  redis.call('SET', key, cmsgpack.pack(article), 'EXAT', string.format('%d', expiry[key]))
end
for _, source in ipairs(admitted) do redis.call('ZADD', sources_key, now, source) end
if #admitted > 0 then
  redis.call('ZREMRANGEBYSCORE', sources_key, '-inf', now - layout.remember - 1)
  redis.call('EXPIRE', sources_key, layout.remember)
end
