-- Reads whom users follow, each from a hash of user id to 'mutual' or 'one-way'. Its field '', which is no
-- user's id, holds the generation once the hash is whole: so it exists for a user who follows nobody.
-- KEYS: head, then each user's hash
-- ARGV: least sequence, a token for filling hashes, a cursor, a page's size, then for each user the ids asked
--   about, one a line ('': the page of all at that cursor; with no cursor, all if they fit one page, else none)
-- Result: see read() in stream.lua. The answer has, for each user, the token to fill their hash with, or a list:
--   fields and values, one a line, that cover the ids asked about; the hash's size; the next cursor
local SMALL = 32

local function tokenToFill(key, marker, generation)
  -- Overlapping reads share one fill. If each began its own, none might ever be the current one.
  if marker:sub(1, #generation + 1) == generation .. ':' then return marker:sub(#generation + 2) end
  redis.call('UNLINK', key)
  redis.call('HSET', key, '', generation .. ':' .. ARGV[2])
  redis.call('EXPIRE', key, 30)
  return ARGV[2]
end

local function answer(key, asked)
  local size, cursor, found = redis.call('HLEN', key) - 1, '0', {}
  if ARGV[3] ~= '' then
    cursor, found = unpack(redis.call('HSCAN', key, ARGV[3], 'COUNT', ARGV[4]))
  elseif size <= (asked == '' and tonumber(ARGV[4]) or SMALL) then
    found = redis.call('HGETALL', key)
  else
    for id in asked:gmatch('[^\n]+') do
      local kind = redis.call('HGET', key, id)
      if kind then found[#found + 1], found[#found + 2] = id, kind end
    end
  end
  return { table.concat(found, '\n'), size, cursor }
end

return read(function(generation)
  local answers = {}
  for i = 2, #KEYS do
    local marker = redis.call('HGET', KEYS[i], '') or ''
    answers[i - 1] = marker == generation and answer(KEYS[i], ARGV[i + 3]) or tokenToFill(KEYS[i], marker, generation)
  end
  return answers
end)
