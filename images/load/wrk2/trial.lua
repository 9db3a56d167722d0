-- Runs a workload under any fork of wrk2, or under plain wrk. Needs no module beyond LuaJIT's own.
--
--   KNEEPOINT_WORKLOAD=mixed KNEEPOINT_USERS=962 KNEEPOINT_SEED=1 wrk -R 100 -L -s trial.lua URL
--
-- Run like that, the script draws upstream's pages and checks no reply. `make tools` installs no wrk2, so the tests
-- run the script under plain wrk, and check the wrapper against recorded output of the three forks.

local folder = debug.getinfo(1, "S").source:match("^@(.*/)") or ""
local workload = dofile(folder .. "workload.lua")

local function setting(name, default)
  local text = os.getenv("KNEEPOINT_" .. name)
  if text == nil then return default end
  return assert(tonumber(text), "KNEEPOINT_" .. name .. " must be a number")
end

-- `kneepoint load` sets KNEEPOINT_RUN_S, and reads what the meter prints.
local meter = setting("RUN_S") and dofile(folder .. "meter.lua")(setting)
local seeded = setting("POSTS_PER_USER") and { posts_per_user = setting("POSTS_PER_USER"), home_posts = os.getenv("KNEEPOINT_HOME_POSTS") or "" }
local replies = dofile(folder .. "replies.lua")(seeded)
local threads = {}
local next_request

function setup(thread)
  thread:set("stream", #threads)
  threads[#threads + 1] = thread
  if meter then meter.setup(threads) end
end

function init()
  next_request = workload(os.getenv("KNEEPOINT_WORKLOAD") or "mixed", setting("USERS", 962), setting("SEED", 1), stream, seeded)
  if meter then meter.init() end
end

-- wrk asks the first thread for one request to check its syntax, and never sends it.
local checked = false

function request()
  if stream == 0 and not checked then
    checked = true
    return wrk.format("GET", "/", {})
  end
  if meter then meter.request() end
  local kind, method, path, body = next_request()
  replies.expect(kind)
  return wrk.format(method, path, { ["Content-Type"] = body and "application/x-www-form-urlencoded" }, body)
end

if meter then
  function response(status, _, body)
    meter.response(status ~= 200 and "status " .. status or replies.fault_of(body))
  end
  function done(summary, latency) meter.done(threads, summary, latency) end
end
