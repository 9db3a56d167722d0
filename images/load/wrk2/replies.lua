-- Tells the application's replies from anything else. k6/replies.js has the same rules.

local SHORT_BODIES = {
  ["OK"] = "calibration",
  ["Successfully upload post"] = "compose",
  ["[]"] = "empty",
  ["{}"] = "empty", -- DeathStarBench writes an empty list so
}

-- Returns the kind of request that a body answers, "empty" for a timeline with no posts, or nil.
-- A page is known by its brackets and a post's id, as parsing it would be most of wrk2's work.
local function kind_of(body)
  if body:find("^%s*%[") and body:find("%]%s*$", -8) and body:find('"post_id"', 1, true) then return "read" end
  return #body < 64 and SHORT_BODIES[body:match("^%s*(.-)%s*$")] or nil
end

-- wrk2 doesn't say which request a reply answers, so a body is right if a request of its kind awaits a reply.
return function(pages_hold_posts)
  local awaited = { calibration = 0, compose = 0, read = 0 }
  local replies = {}

  function replies.expect(kind) awaited[kind] = awaited[kind] + 1 end

  -- Returns what is wrong with the body of a reply, or nil.
  function replies.fault_of(body)
    local answered = kind_of(body)
    local kind = answered == "empty" and "read" or answered
    if not kind or awaited[kind] == 0 then return "wrong body" end
    awaited[kind] = awaited[kind] - 1
    if answered == "empty" and pages_hold_posts then return "empty page" end
  end

  return replies
end
