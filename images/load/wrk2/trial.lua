-- Runs a workload under any fork of wrk2, or under plain wrk. Needs no module beyond LuaJIT's own.
--
--   KNEEPOINT_WORKLOAD=mixed KNEEPOINT_USERS=962 KNEEPOINT_SEED=1 wrk -R 100 -L -s trial.lua URL
--
-- Run like that, the script draws upstream's pages and checks no reply. `make tools` installs no wrk2, so the tests
-- run the script under plain wrk, and check the wrapper against recorded output of the three forks.

local folder = debug.getinfo(1, "S").source:match("^@(.*/)") or ""

local function setting(name, default)
  local text = os.getenv("KNEEPOINT_" .. name)
  if text == nil then return default end
  return assert(tonumber(text), "KNEEPOINT_" .. name .. " must be a number")
end

-- `kneepoint load` sets KNEEPOINT_RUN_S, and reads what the meter prints.
local meter = setting("RUN_S") and dofile(folder .. "meter.lua")(setting, setting("TICK_S") and dofile(folder .. "ticks.lua")(setting))
local count_request, count_response, type = meter and meter.request, meter and meter.response, type
local script_file, list_file = os.getenv("KNEEPOINT_SCRIPT"), os.getenv("KNEEPOINT_LIST")
-- theirs holds the hooks of a user's script.
local theirs, threads = {}, 0
-- A fault is a wrong status, or the name of another kind of failure.
local next_request, fault_of

local function built_in(below, choose)
  local seeded = setting("POSTS_PER_USER") and { posts_per_user = setting("POSTS_PER_USER"), home_posts = os.getenv("KNEEPOINT_HOME_POSTS") or "" }
  local draw = dofile(folder .. "workload.lua")(os.getenv("KNEEPOINT_WORKLOAD") or "mixed", setting("USERS", 962), below, choose, seeded)
  local replies = dofile(folder .. "replies.lua")(seeded)
  return function()
    local kind, method, path, body = draw()
    replies.expect(kind)
    return wrk.format(method, path, { ["Content-Type"] = body and "application/x-www-form-urlencoded" }, body)
  end, function(status, body)
    return status ~= 200 and status or replies.fault_of(body)
  end
end

local function scripted()
  local checked = false
  return function()
    local text = (theirs.request or wrk.request)()
    if not checked then
      checked = true
      assert(type(text) == "string", "the script's request() returned no request")
      assert(select(2, text:gsub(" HTTP/1%.1\r\n", "")) <= 1, "the script sends several requests at once, so the rate would be wrong")
    end
    return text
  end, function(status)
    return status >= 400 and status or nil -- As wrk itself counts them.
  end
end

function setup(thread)
  thread:set("kneepoint_stream", threads)
  threads = threads + 1
  if meter then meter.setup(thread) end
  if type(theirs.setup) == "function" then theirs.setup(thread) end
end

-- wrk asks the first thread for one request to check its syntax, and never sends it.
local is_checking = false

function init(args)
  local below, choose = dofile(folder .. "random.lua")(setting("SEED", 1), kneepoint_stream, os.getenv("KNEEPOINT_WEIGHTS") or "6,3,1")
  if script_file then
    next_request, fault_of = scripted()
  elseif list_file then
    next_request, fault_of = dofile(folder .. "list.lua")(dofile(list_file), below, choose)
  else
    next_request, fault_of = built_in(below, choose)
  end
  is_checking = kneepoint_stream == 0
  if type(theirs.init) == "function" then theirs.init(args) end
  if meter then meter.init(kneepoint_stream) end
end

function request()
  if is_checking then
    is_checking = false
    return wrk.format("GET", "/", {}, "")
  end
  if count_request then count_request() end
  return next_request()
end

if meter then
  function response(status, headers, body)
    count_response(fault_of(status, body))
    if type(theirs.response) == "function" then theirs.response(status, headers, body) end
  end

  function done(summary, latency, requests)
    meter.done(summary, latency)
    if theirs.done then pcall(theirs.done, summary, latency, requests) end
  end
end

if script_file then theirs = dofile(folder .. "script.lua")(script_file) end
