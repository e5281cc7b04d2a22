-- Counts a batch of articles: the highest rev of each replaces what an earlier one added.
-- Lua has no rollback, so everything is read and computed before the first write.
-- Making a table or a string is what costs most here, so lists are shared and flat.
local sources_key, bucket_prefix = KEYS[1], ARGV[2]
local layout, keys, fields = cmsgpack.unpack(ARGV[1])
local now = tonumber(redis.call('TIME')[1])
local call, floor, min, max = redis.call, math.floor, math.min, math.max
local format, match, sub = string.format, string.match, string.sub
local COLUMN = {negative = 1, neutral = 2, positive = 3}
local CHUNK = 1000 -- unpack() takes a few thousand values at most.

local function memo(make)
  return setmetatable({}, {__index = function(known, key)
    known[key] = make(key)
    return known[key]
  end})
end

-- Sources past the cap are counted together.
local admitted = {}
local room = layout.max_sources - call('ZCOUNT', sources_key, now - layout.remember, '+inf')
local counted_as = memo(function(source)
  local seen = tonumber(call('ZSCORE', sources_key, source))
  if not seen or seen < now - layout.remember then
    if room <= 0 then return 'other' end
    room = room - 1
  end
  admitted[#admitted + 1] = source
  return source
end)

-- What the batch changes. A bucket gives each of its cells four places in `sums`.
local steps, sums, used = layout.steps, {}, 0
local function empty() return {} end
for _, step in ipairs(steps) do step.mood, step.companies = memo(empty), memo(empty) end
local language_cell = memo(function(language) return 'lang:' .. language end)
local source_cell = memo(function(source) return 'source:' .. source end)

local function change(cells, name, column, score, sign)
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
  local language, source = language_cell[article[3]], source_cell[article[4]]
  for s = 1, #steps do
    local step = steps[s]
    local start = published - published % step.seconds
    if start + step.kept > now then
      local mood = step.mood[start]
      change(mood, 'all', column, score, sign)
      change(mood, language, column, score, sign)
      change(mood, source, column, score, sign)
      for i = 7, #article, 3 do
        change(step.companies[start], article[i], article[i + 1], article[i + 2], sign)
      end
    end
  end
end

-- In `fields`, each article follows the number of its companies, with labels and fractions.
local new, taken = {}, 0
local function take_article()
  local size = 6 + 3 * fields[taken + 1]
  for i = #new, size + 1, -1 do new[i] = nil end
  for i = 1, size do new[i] = fields[taken + 1 + i] end
  for i = 5, size, 3 do new[i], new[i + 1] = COLUMN[new[i]], floor(new[i + 1] * layout.scale + 0.5) end
  new[2], taken = floor(new[2]), taken + 1 + size
end

local latest, packed, expiry = {}, {}, {}
for first = 1, #keys, CHUNK do
  for i, stored in ipairs(call('MGET', unpack(keys, first, min(first + CHUNK - 1, #keys)))) do
    local number = first + i - 1
    local key = keys[number]
    local old = packed[latest[key]] or stored
    old = old and cmsgpack.unpack(old)
    take_article()
    packed[number], expiry[number] = false, false
    if not old or new[1] > old[1] then
      local until_time = max(new[2], tonumber(sub(new[1], 1, 12), 16) / 1000) + layout.remember
      if old or until_time > now then
        new[4] = counted_as[new[4]]
        if old then apply(old, -1) end
        apply(new, 1)
        latest[key], packed[number] = number, cmsgpack.pack(new)
        expiry[number] = max(until_time, old and old[2] + layout.remember or 0, now + 1)
      end
    end
  end
end

-- Each write is a key, its first and last place in `values`, and its expiry if it may be new.
local writes, values, names = {}, {}, {}
local function plan(key, cells, expires)
  local count = 0
  for name in pairs(cells) do count = count + 1; names[count] = name end
  for first = 1, count, CHUNK do
    local from = #values + 1
    local to = from - 1
    for i, cell in ipairs(call('HMGET', key, unpack(names, first, min(first + CHUNK - 1, count)))) do
      local name, a, b, c, sum = names[first + i - 1], 0, 0, 0, 0
      if cell then
        a, b, c, sum = match(cell, '^(%S+) (%S+) (%S+) (%S+)$')
        expires = false -- The bucket has it already.
      end
      local at = cells[name]
      values[to + 1] = name
      values[to + 2] = format('%d %d %d %d', a + sums[at + 1], b + sums[at + 2], c + sums[at + 3], sum + sums[at + 4])
      to = to + 2
    end
    writes[#writes + 1] = {key, from, to, expires}
  end
end
for _, step in ipairs(steps) do
  for _, name in ipairs({'mood', 'companies'}) do
    for start, cells in pairs(step[name]) do
      plan(format('%s%s:%s:%d', bucket_prefix, name, step.name, start), cells, start + step.kept)
    end
  end
end

for _, write in ipairs(writes) do
  call('HSET', write[1], unpack(values, write[2], write[3]))
  if write[4] then call('EXPIREAT', write[1], format('%d', write[4])) end
end
for i = 1, #keys do
  if packed[i] then call('SET', keys[i], packed[i], 'EXAT', format('%d', expiry[i])) end
end
for _, source in ipairs(admitted) do call('ZADD', sources_key, now, source) end
if #admitted > 0 then
  call('ZREMRANGEBYSCORE', sources_key, '-inf', now - layout.remember - 1)
  call('EXPIRE', sources_key, layout.remember)
end
