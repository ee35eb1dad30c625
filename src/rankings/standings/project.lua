-- Applies moves (see move.ts) to those of their rankings that are loaded or loading.
-- KEYS: head, then four for each ranking, in the order in which the moves first name them
-- ARGV and result: see project() in stream.lua
local function callWith(command, key, items)
  if #items > 0 then redis.call(command, key, unpack(items)) end
end

-- `users` all moved in this ranking. `places` and `ties` are the arguments of ZADD and HSET for those who are
-- listed, and `newTies` has each user's tie or else false.
local function apply(keys, ranking, generation)
  local users, newTies = ranking.users, ranking.newTies
  local state = stateOf(keys, measure, generation)
  if not state then
    -- An unlisted user may be being erased, and must not linger in the remains of an earlier load.
    if #ranking.ties < 2 * #users then redis.call('UNLINK', unpack(keys)) end
    return
  end

  local oldMembers, unlisted, isResized = {}, {}, false
  for i, oldTie in ipairs(redis.call('HMGET', keys[TIES], unpack(users))) do
    local user, tie = users[i], newTies[i]
    if not tie then
      unlisted[#unlisted + 1] = user
      bury(keys, state, user)
    end
    if oldTie and oldTie ~= tie then oldMembers[#oldMembers + 1] = oldTie .. user end
    isResized = isResized or not (oldTie and tie)
  end
  callWith('ZADD', keys[PLACES], ranking.places)
  callWith('HSET', keys[TIES], ranking.ties)
  -- Last, since a key that was empty for a moment would lose its time to live.
  callWith('ZREM', keys[PLACES], oldMembers)
  callWith('HDEL', keys[TIES], unlisted)
  if isResized then seal(keys, measure, state) end
end

return project(function(runs, generation)
  local rankings, byName = {}, {}
  for _, run in ipairs(runs) do
    local user, tie = run[1], run[2] ~= cjson.null and run[2]
    local member = tie and tie .. user
    for at = 4, #run, 3 do
      local ranking = byName[run[at]]
      if not ranking then
        ranking = { users = {}, newTies = {}, places = {}, ties = {} }
        byName[run[at]], rankings[#rankings + 1] = ranking, ranking
      end
      local count = #ranking.users + 1
      ranking.users[count], ranking.newTies[count] = user, tie
      if tie then
        local places, ties = ranking.places, ranking.ties
        local last = #ties
        places[last + 1], places[last + 2], ties[last + 1], ties[last + 2] = run[at + 1], member, user, tie
      end
    end
  end
  for i, ranking in ipairs(rankings) do apply({ unpack(KEYS, 4 * i - 2, 4 * i + 1) }, ranking, generation) end
end)
