-- Counts what wrk2's report leaves out, and prints it for `kneepoint load` as one line of JSON.
-- wrk2 empties its histogram after a lead-in but not its counters, so errors and backlog are counted here by the clock.
local ffi = require("ffi")

-- Each thread has a Lua state of its own, so its counts lie in memory that it shares with done().
-- The C functions get other names, as a user's script may declare them too.
ffi.cdef([[
  struct kneepoint_time { long seconds; long microseconds; };
  int kneepoint_clock(struct kneepoint_time *, void *) asm("gettimeofday");
  int kneepoint_sleep(unsigned int) asm("usleep");
  struct kneepoint_counts {
    double launched, started, stopped, first_sent, first_reply, sent, sent_by_cut, replies, replies_by_cut, wrong, failed;
    double tick_ends, tick, stream, seen_total, seen_replies;
    void *histogram;
    uint32_t *seen;
    double faults[1002];
    struct { double sent, served, failed, waited; } steps[300];
  };
]])

-- A thread wakes for each request with cold caches, so every table that it looks into costs. A local that never
-- changes costs nothing once compiled.
local floor, tonumber, read_clock, UNKNOWN = math.floor, tonumber, ffi.C.kneepoint_clock, math.huge

local clock = ffi.new("struct kneepoint_time")
local function now()
  read_clock(clock, nil)
  return tonumber(clock.seconds) + tonumber(clock.microseconds) / 1e6
end

local COUNTERS = { "started", "stopped", "first_sent", "first_reply", "sent", "sent_by_cut", "replies", "replies_by_cut" }
-- The faults below these are statuses.
local FAULTS = { ["wrong body"] = 1000, ["empty page"] = 1001 }
local MOST_STEPS, MOST_AWAITED = 300, 4096

local function sum(threads, of)
  local total = 0
  for _, counts in ipairs(threads) do total = total + of(counts) end
  return total
end

local function count_errors(threads)
  local names, fields = {}, {}
  for name, fault in pairs(FAULTS) do names[fault] = name end
  for fault = 0, 1001 do
    local count = sum(threads, function(counts) return counts.faults[fault] end)
    if count > 0 then fields[#fields + 1] = string.format('"%s":%.0f', names[fault] or "status " .. fault, count) end
  end
  return table.concat(fields, ",")
end

-- Lists [sent, served, failed, seconds that the replies took] for each step. The seconds are -1 if they are unknown.
local function timeline(threads, steps)
  local rows = {}
  for step = 0, steps - 1 do
    local row = {}
    for i, name in ipairs({ "sent", "served", "failed", "waited" }) do
      local total = sum(threads, function(counts) return counts.steps[step][name] end)
      row[i] = string.format("%.12g", total < UNKNOWN and total or -1)
    end
    rows[#rows + 1] = "[" .. table.concat(row, ",") .. "]"
  end
  return table.concat(rows, ",")
end

-- Lists [latency in microseconds, count]. Steps shrink towards the tail, and one ends exactly at the SLA.
local function histogram(latency, sla_us)
  local total = #latency
  local function at(rank) return latency:percentile(100 * rank / total) end
  local within, beyond = 0, total + 1
  while beyond - within > 1 do
    local middle = floor((within + beyond) / 2)
    if at(middle) <= sla_us then within = middle else beyond = middle end
  end
  local steps, rank = {}, 0
  while rank < total do
    local last = rank + math.max(1, floor((total - rank) / 200))
    if rank < within and last > within then last = within end
    steps[#steps + 1] = string.format("[%.0f,%.0f]", at(last), last - rank)
    rank = last
  end
  return table.concat(steps, ",")
end

-- ticks is ticks.lua's, or nil if nobody reads its reports.
return function(setting, ticks)
  local loaded = now()
  local run, lead_in, sla = setting("RUN_S"), setting("LEAD_IN_S"), setting("SLA_S")
  local window, step_s = setting("WINDOW_S", 0), setting("STEP_S", 1)
  local steps = math.min(floor(window / step_s), MOST_STEPS)
  local meter, threads = {}, {}
  local counts

  -- Kinvolk's fork starts its clock, and all its threads, after the last setup. The others
  -- start the clock before the first, and each thread as its init returns.
  local in_turn = setting("HOLD_S") ~= nil

  function meter.setup(thread)
    local launched = in_turn and threads[1] and threads[1].launched or now()
    threads[#threads + 1] = ffi.new("struct kneepoint_counts")
    for _, each in ipairs(threads) do each.launched = launched end
    thread:set("kneepoint_counts", tonumber(ffi.cast("uintptr_t", ffi.cast("void *", threads[#threads]))))
  end

  local function begin(time)
    counts.started, counts.stopped = time, counts.launched + run
    if ticks then ticks.begin(counts) else counts.tick_ends = math.huge end
  end

  -- wrk2 has fixed its stopping time by now, in whole seconds. Holding a thread back trims the
  -- window to the length asked for, and holding each a little longer keeps their bursts apart.
  function meter.init(stream)
    counts = ffi.cast("struct kneepoint_counts *", ffi.cast("uintptr_t", kneepoint_counts))
    counts.stream = stream
    if not in_turn then return end
    -- wrk2's clock started before the first thread's script was loaded, however long that took.
    counts.launched = math.min(counts.launched, loaded)
    local start = counts.launched + setting("HOLD_S") + stream * setting("STAGGER_S")
    while start - now() > 0.0002 do ffi.C.kneepoint_sleep(math.max(0, math.min(start - now(), 0.5)) * 1e6) end
    begin(now())
  end

  -- wrk2 doesn't say which request a reply answers. Pairing each reply with the oldest request that has none gives
  -- wrong latencies, but their true mean.
  local sent_at = ffi.new("double[?]", MOST_AWAITED)

  function meter.request()
    local time = now()
    if counts.stopped == 0 then begin(counts.launched) end
    if counts.first_sent == 0 then counts.first_sent = time end
    local left = counts.stopped - time
    if left <= 0 then return end
    if time >= counts.tick_ends then ticks.turn(counts, time) end
    sent_at[counts.sent % MOST_AWAITED] = time
    counts.sent = counts.sent + 1
    if left > sla then counts.sent_by_cut = counts.sent_by_cut + 1 end
    local step = floor((window - left) / step_s)
    if step >= 0 and step < steps then counts.steps[step].sent = counts.steps[step].sent + 1 end
  end

  -- fault is a wrong status, one of FAULTS, or nil for a right reply.
  function meter.response(fault)
    local time = now()
    if counts.first_reply == 0 then counts.first_reply = time end
    if fault then counts.wrong = counts.wrong + 1 end
    local left = counts.stopped - time
    if left <= 0 then return end
    if time >= counts.tick_ends then ticks.turn(counts, time) end
    local step = floor((window - left) / step_s)
    if step >= 0 and step < steps then
      local row = counts.steps[step]
      row.waited = row.waited + (counts.sent - counts.replies <= MOST_AWAITED and time - sent_at[counts.replies % MOST_AWAITED] or UNKNOWN)
      if fault then row.failed = row.failed + 1 else row.served = row.served + 1 end
    end
    counts.replies = counts.replies + 1
    if left > sla then counts.replies_by_cut = counts.replies_by_cut + 1 end
    if fault and time >= (counts.histogram ~= nil and counts.stopped - window or counts.started + lead_in) then
      counts.failed = counts.failed + 1
      fault = FAULTS[fault] or math.min(fault, 999)
      counts.faults[fault] = counts.faults[fault] + 1
    end
  end

  function meter.done(summary, latency)
    local rows, shortest, longest, ended, blind = {}, math.huge, 0, now(), false
    for i, thread in ipairs(threads) do
      local fields = {}
      for j, name in ipairs(COUNTERS) do fields[j] = string.format('"%s":%.16g', name, thread[name]) end
      rows[i] = "{" .. table.concat(fields, ",") .. "}"
      local ran = math.min(thread.stopped, ended) - thread.started
      shortest, longest = math.min(shortest, ran), math.max(longest, ran)
      if ticks and not ticks.finish(thread) then blind = true end
    end
    local errors, all_wrong = summary.errors, sum(threads, function(thread) return thread.wrong end)
    -- For `kneepoint trial read`: wrk2's report doesn't know that threads were held back, and counts only statuses from 400 up.
    if shortest > 0 then io.write(string.format("Threads ran for %.3f to %.3f s\n", shortest, longest)) end
    if all_wrong > 0 then io.write(string.format("Replies with a wrong status or body: %.0f\n", all_wrong)) end
    -- A user's script may have left a line unfinished.
    io.write(string.format('%skneepoint {"blind":%s,"socket_errors":%.0f,"errors":{%s},"threads":[%s],"timeline":[%s],"histogram":[%s]}\n',
      os.getenv("KNEEPOINT_SCRIPT") and "\n" or "", tostring(blind), errors.connect + errors.read + errors.write, count_errors(threads),
      table.concat(rows, ","), timeline(threads, steps), histogram(latency, sla * 1e6)))
  end

  return meter
end
