-- Counts a batch of articles: the highest rev of each replaces what an earlier one added.
-- Lua has no rollback, so everything is read and computed before the first write.
local sources_key, prefix = KEYS[1], ARGV[1]
local layout, keys, articles = cmsgpack.unpack(ARGV[2])
local now = tonumber(redis.call('TIME')[1])
local call, floor, max, format, match, sub = redis.call, math.floor, math.max, string.format, string.match, string.sub
local COLUMN = {negative = 1, neutral = 2, positive = 3}
local CHUNK = 1000 -- unpack() takes a few thousand values at most.

local function read_many(command, key, names)
  local values
  for first = 1, #names, CHUNK do
    local last = math.min(first + CHUNK - 1, #names)
    local part = key and call(command, key, unpack(names, first, last)) or call(command, unpack(names, first, last))
    if values then
      for i = 1, #part do values[first + i - 1] = part[i] end
    end
    values = values or part
  end
  return values
end

-- Sources past the cap are counted together.
local sources, admitted = {}, {}
local room = layout.max_sources - call('ZCOUNT', sources_key, now - layout.remember, '+inf')
local function source_name(source)
  if not sources[source] then
    local seen = tonumber(call('ZSCORE', sources_key, source))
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

-- What the batch changes. Each cell of a bucket has four places in `sums`: a table for each would cost more.
local steps, sums, used = layout.steps, {}, 0
for _, step in ipairs(steps) do step.mood, step.companies = {}, {} end

local function change(buckets, start, name, column, score, sign)
  local cells = buckets[start]
  if not cells then
    cells = {}
    buckets[start] = cells
  end
  local at = cells[name]
  if not at then
    at, used = used, used + 4
    cells[name], sums[at + 1], sums[at + 2], sums[at + 3], sums[at + 4] = at, 0, 0, 0, 0
  end
  sums[at + column] = sums[at + column] + sign
  sums[at + 4] = sums[at + 4] + sign * score
end

-- An article is {rev, published, language, source, column, score, then company, column, score for each}.
local function apply(article, sign)
  local published, column, score = article[2], article[5], article[6]
  local language, source = 'lang:' .. article[3], 'source:' .. article[4]
  for s = 1, #steps do
    local step = steps[s]
    local start = published - published % step.seconds
    if start + step.kept > now then
      change(step.mood, start, 'all', column, score, sign)
      change(step.mood, start, language, column, score, sign)
      change(step.mood, start, source, column, score, sign)
      for i = 7, #article, 3 do
        change(step.companies, start, article[i], article[i + 1], article[i + 2], sign)
      end
    end
  end
end

for i = 1, #keys do keys[i] = prefix .. keys[i] end
local stored = read_many('MGET', nil, keys)
local latest, expiry = {}, {}
for i = 1, #keys do
  local new, key = articles[i], keys[i]
  local earlier = latest[key]
  local old = earlier and articles[earlier] or (stored[i] and cmsgpack.unpack(stored[i]))
  if not old or new[1] > old[1] then
    new[2] = floor(new[2])
    local until_time = max(new[2], tonumber(sub(new[1], 1, 12), 16) / 1000) + layout.remember
    if old or until_time > now then
      new[4] = source_name(new[4])
      for at = 5, #new, 3 do -- It came with labels and fractions.
        new[at], new[at + 1] = COLUMN[new[at]], floor(new[at + 1] * layout.scale + 0.5)
      end
      if old then apply(old, -1) end
      apply(new, 1)
      latest[key] = i
      expiry[i] = max(until_time, old and old[2] + layout.remember or 0, now + 1)
    end
  end
end

local writes = {}
local function plan(key, cells, expires)
  local names = {}
  for name in pairs(cells) do names[#names + 1] = name end
  local values, fields = read_many('HMGET', key, names), {}
  for i = 1, #names do
    local at, a, b, c, sum = cells[names[i]], 0, 0, 0, 0
    if values[i] then
      a, b, c, sum = match(values[i], '^(%S+) (%S+) (%S+) (%S+)$')
      expires = nil -- The bucket has it already.
    end
    fields[2 * i - 1] = names[i]
    fields[2 * i] = format('%d %d %d %d', a + sums[at + 1], b + sums[at + 2], c + sums[at + 3], sum + sums[at + 4])
  end
  writes[#writes + 1] = {key, fields, expires}
end
for _, step in ipairs(steps) do
  for _, name in ipairs({'mood', 'companies'}) do
    for start, cells in pairs(step[name]) do
      plan(format('%s%s:%s:%d', ARGV[3], name, step.name, start), cells, start + step.kept)
    end
  end
end

for _, write in ipairs(writes) do
  local key, values = write[1], write[2]
  for first = 1, #values, CHUNK do
    call('HSET', key, unpack(values, first, math.min(first + CHUNK - 1, #values)))
  end
  if write[3] then call('EXPIREAT', key, format('%d', write[3])) end
end
for i = 1, #keys do
  if latest[keys[i]] == i then call('SET', keys[i], cmsgpack.pack(articles[i]), 'EXAT', format('%d', expiry[i])) end
end
for _, source in ipairs(admitted) do call('ZADD', sources_key, now, source) end
if #admitted > 0 then
  call('ZREMRANGEBYSCORE', sources_key, '-inf', now - layout.remember - 1)
  call('EXPIRE', sources_key, layout.remember)
end
