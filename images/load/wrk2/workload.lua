-- The socialNetwork requests. k6/workload.js makes the same draws in the same order.

local ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
local DIGITS = "0123456789"

local function pairs_of(characters)
  local list = {}
  for first in characters:gmatch(".") do
    for second in characters:gmatch(".") do list[#list + 1] = first .. second end
  end
  return list
end

-- DeathStarBench starts a read at a rank from 0 to 100.
local RANKS = 101

-- Returns a function that gives the next request's kind, method, path and body. choose draws the type of a mixed one.
-- With seeded, which is { posts_per_user, home_posts }, reads start only at ranks that hold a post.
return function(name, users, below, choose, seeded)
  local composes = name == "compose-post" or name == "mixed"
  local letter_pairs, digit_pairs = composes and pairs_of(ALPHABET), pairs_of(DIGITS)
  local function text(list, length)
    local drawn = {}
    for i = 1, length / 2 do drawn[i] = list[1 + below(#list)] end
    return table.concat(drawn)
  end

  local function compose()
    local author = below(users)
    local post = { text(letter_pairs, 256) }
    for _ = 1, 1 + below(6) do
      post[#post + 1] = " @username_" .. (author + 1 + below(users - 1)) % users
    end
    for _ = 1, 1 + below(6) do post[#post + 1] = " http://" .. text(letter_pairs, 64) end
    local ids, types = {}, {}
    for i = 1, 1 + below(5) do
      ids[i], types[i] = '"' .. text(digit_pairs, 18) .. '"', '"png"'
    end
    -- The form goes unescaped, as DeathStarBench's own scripts send it.
    return "compose", "POST", "/wrk2-api/post/compose", string.format(
      "username=username_%d&user_id=%d&text=%s&media_ids=[%s]&media_types=[%s]&post_type=0",
      author, author, table.concat(post), table.concat(ids, ","), table.concat(types, ","))
  end

  -- home_posts has two hex digits for each of its equal groups of users. Without it, each user has at least one friend's posts.
  local function posts_on(timeline, user)
    if timeline == "user-timeline" or seeded.home_posts == "" then return seeded.posts_per_user end
    local at = 2 * math.floor(user * (#seeded.home_posts / 2) / users)
    return tonumber(seeded.home_posts:sub(at + 1, at + 2), 16)
  end

  local function read(timeline)
    local user = below(users)
    local start = below(seeded and math.min(posts_on(timeline, user), RANKS) or RANKS)
    return "read", "GET", string.format("/wrk2-api/%s/read?user_id=%d&start=%d&stop=%d", timeline, user, start, start + 10)
  end

  local workloads = {
    ["calibration"] = function() return "calibration", "GET", "/" end,
    ["compose-post"] = compose,
    ["read-home-timeline"] = function() return read("home-timeline") end,
    ["read-user-timeline"] = function() return read("user-timeline") end,
    ["mixed"] = function()
      local type = choose()
      if type == 3 then return compose() end
      return read(type == 1 and "home-timeline" or "user-timeline")
    end,
  }
  assert(name == "calibration" or users >= 2, "KNEEPOINT_USERS must be at least 2")
  return assert(workloads[name], "KNEEPOINT_WORKLOAD: no workload is called " .. name)
end
