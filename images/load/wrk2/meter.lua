-- Counts what wrk2's report leaves out, and prints it for `kneepoint load` as one line of JSON.
-- wrk2 empties its histogram after a lead-in but not its counters, so errors and backlog are counted here by the clock.

local ffi = require("ffi")
ffi.cdef([[
  struct kneepoint_time { long seconds; long microseconds; };
  int gettimeofday(struct kneepoint_time *, void *);
  int usleep(unsigned int);
]])
local clock = ffi.new("struct kneepoint_time")

local function now()
  ffi.C.gettimeofday(clock, nil)
  return tonumber(clock.seconds) + tonumber(clock.microseconds) / 1e6
end

-- Each is a global of its thread, as that is all that done() can read.
local COUNTERS = { "started", "stopped", "first_sent", "first_reply", "sent", "sent_by_cut", "replies", "replies_by_cut", "wrong" }

-- So is the count of each kind of failure, under that kind's name. done() can't list globals, so it tries every name.
local function count_errors(threads)
  local kinds, fields = { "wrong body", "empty page" }, {}
  for status = 0, 999 do kinds[#kinds + 1] = "status " .. status end
  for _, kind in ipairs(kinds) do
    local count = 0
    for _, thread in ipairs(threads) do count = count + (thread:get(kind) or 0) end
    if count > 0 then fields[#fields + 1] = string.format('"%s":%.0f', kind, count) end
  end
  return table.concat(fields, ",")
end

-- Lists [latency in microseconds, count]. Steps shrink towards the tail, and one ends exactly at the SLA.
local function histogram(latency, sla_us)
  local total = #latency
  local function at(rank) return latency:percentile(100 * rank / total) end
  local within, beyond = 0, total + 1
  while beyond - within > 1 do
    local middle = math.floor((within + beyond) / 2)
    if at(middle) <= sla_us then within = middle else beyond = middle end
  end
  local steps, rank = {}, 0
  while rank < total do
    local last = rank + math.max(1, math.floor((total - rank) / 200))
    if rank < within and last > within then last = within end
    steps[#steps + 1] = string.format("[%.0f,%.0f]", at(last), last - rank)
    rank = last
  end
  return table.concat(steps, ",")
end

return function(setting)
  local run, lead_in, sla = setting("RUN_S"), setting("LEAD_IN_S"), setting("SLA_S")
  local meter = {}
  local launched, window_start, cut, stop

  -- Kinvolk's fork starts its clock, and all its threads, after the last setup. The others
  -- start the clock before the first, and each thread as its init returns.
  local in_turn = setting("HOLD_S") ~= nil

  function meter.setup(threads)
    launched = in_turn and launched or now()
    for i = in_turn and #threads or 1, #threads do threads[i]:set("launched_at", launched) end
  end

  local function begin(time)
    started = time
    window_start, stop = started + lead_in, launched_at + run
    cut, stopped = stop - sla, stop
  end

  -- wrk2 has fixed its stopping time by now, in whole seconds. Holding a thread back trims the
  -- window to the length asked for, and holding each a little longer keeps their bursts apart.
  function meter.init()
    for _, name in ipairs(COUNTERS) do _G[name] = 0 end
    if not in_turn then return end
    local start = launched_at + setting("HOLD_S") + stream * setting("STAGGER_S")
    while start - now() > 0.0002 do ffi.C.usleep(math.max(0, math.min(start - now(), 0.5)) * 1e6) end
    begin(now())
  end

  function meter.request()
    local time = now()
    if not stop then begin(launched_at) end
    if first_sent == 0 then first_sent = time end
    if time < cut then sent_by_cut = sent_by_cut + 1 end
    if time < stop then sent = sent + 1 end
  end

  -- fault is the kind of failure, or nil for a right reply.
  function meter.response(fault)
    local time = now()
    if first_reply == 0 then first_reply = time end
    if fault then wrong = wrong + 1 end
    if time >= stop then return end
    replies = replies + 1
    if time < cut then replies_by_cut = replies_by_cut + 1 end
    if fault and time >= window_start then _G[fault] = (_G[fault] or 0) + 1 end
  end

  function meter.done(threads, summary, latency)
    local rows, all_wrong, shortest, longest = {}, 0, math.huge, 0
    for i, thread in ipairs(threads) do
      local fields = {}
      for j, name in ipairs(COUNTERS) do fields[j] = string.format('"%s":%.16g', name, thread:get(name)) end
      rows[i] = "{" .. table.concat(fields, ",") .. "}"
      all_wrong = all_wrong + thread:get("wrong")
      local ran = thread:get("stopped") - thread:get("started")
      shortest, longest = math.min(shortest, ran), math.max(longest, ran)
    end
    local errors = summary.errors
    -- For `kneepoint trial read`: wrk2's report doesn't know that threads were held back, and counts only statuses from 400 up.
    if shortest > 0 then io.write(string.format("Threads ran for %.3f to %.3f s\n", shortest, longest)) end
    if all_wrong > 0 then io.write(string.format("Replies with a wrong status or body: %.0f\n", all_wrong)) end
    io.write(string.format('kneepoint {"socket_errors":%.0f,"errors":{%s},"threads":[%s],"histogram":[%s]}\n',
      errors.connect + errors.read + errors.write, count_errors(threads), table.concat(rows, ","), histogram(latency, sla * 1e6)))
  end

  return meter
end
