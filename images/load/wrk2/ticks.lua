-- Reports each thread's counts and new latencies to `kneepoint load` while wrk2 runs, once a tick.
--
-- wrk2 gives a script no latency until the run is over, so this reads the thread's own histogram, and never writes to it.
-- If a build keeps its histogram elsewhere, the thread reports nothing more, and only what done() prints is known.
local ffi = require("ffi")

-- The counts are 64 bits wide. Their low halves are enough, and LuaJIT reads those without allocating.
ffi.cdef([[
  struct kneepoint_histogram {
    int64_t lowest, highest, magnitude, digits;
    int32_t unused[5], ranges, length, padding;
    struct { uint32_t low, high; } total, buckets[0];
  };
  long kneepoint_write(int, const void *, size_t) asm("write");
  uint32_t *kneepoint_allocate(size_t, size_t) asm("calloc");
]])

-- A report is the fields of wrk2Report, then pairs of microseconds and count. A pipe keeps a write of 4,096 bytes whole.
local PIPE, HEADER, MOST_NUMBERS, INTERRUPTED = 3, 10, 512, 4

-- In every fork, a thread holds its rate, then a mean that is still zero, then its histogram's address.
local function find_histogram(thread, rate)
  local words = ffi.cast("uint64_t **", thread)[0]
  for i = 0, 19 do
    if ffi.cast("double *", words)[i] == rate and words[i + 1] == 0 and words[i + 2] > 65535 and words[i + 2] % 8 == 0 then
      local found = ffi.cast("struct kneepoint_histogram *", words[i + 2])
      return found.lowest == 1 and found.digits == 3 and found.length == (found.ranges + 1) * 1024 and found or nil
    end
  end
end

-- At three digits, the first 2,048 buckets are a microsecond wide, and each further 1,024 twice as wide as the last.
local function highest_in(bucket)
  if bucket < 2048 then return bucket end
  return (bucket % 1024 + 1025) * 2 ^ (math.floor(bucket / 1024) - 1) - 1
end

return function(setting)
  local tick_s, window, rate = setting("TICK_S"), setting("WINDOW_S"), setting("THREAD_RATE")
  local ticks, report = {}, ffi.new("double[?]", MOST_NUMBERS)

  local function send(counts, next_tick, size)
    report[0], report[1], report[2], report[3], report[4] = counts.stream, counts.tick, next_tick, counts.started, counts.stopped
    report[5], report[6], report[7], report[8], report[9] = counts.first_sent, counts.sent, counts.replies, counts.failed, (size - HEADER) / 2
    while ffi.C.kneepoint_write(PIPE, report, 8 * size) < 0 and ffi.errno() == INTERRUPTED do end
  end

  -- Reports what came since the last report, all of which was in counts.tick.
  local function flush(counts, next_tick)
    local size = HEADER
    if counts.histogram ~= nil then
      local histogram, seen = ffi.cast("struct kneepoint_histogram *", counts.histogram), counts.seen
      local total, buckets = histogram.total.low, histogram.buckets
      if counts.seen_total > 0 and total <= counts.replies - counts.seen_replies then -- wrk2 has emptied it.
        ffi.fill(seen, 4 * histogram.length)
        counts.seen_total = 0
      end
      local unseen, bucket, length = total - counts.seen_total, 0, histogram.length
      while unseen > 0 and bucket < length do
        local new = buckets[bucket].low - seen[bucket]
        if new > 0 then
          if size == MOST_NUMBERS then
            send(counts, counts.tick, size)
            size = HEADER
          end
          report[size], report[size + 1], seen[bucket] = highest_in(bucket), new, buckets[bucket].low
          size, unseen = size + 2, unseen - new
        end
        bucket = bucket + 1
      end
      counts.seen_total, counts.seen_replies = total, counts.replies
    end
    send(counts, next_tick, size)
  end

  -- Ticks count from the window's start, so those of the lead-in are negative.
  local function tick_at(counts, time) return math.floor((time - counts.stopped + window) / tick_s) end

  -- Says when a thread starts, in case the application never lets it send.
  function ticks.begin(counts)
    counts.tick = tick_at(counts, counts.started)
    flush(counts, counts.tick)
  end

  -- To be called in the thread, before it counts an event at or after counts.tick_ends.
  function ticks.turn(counts, time)
    if counts.histogram == nil then
      local histogram = find_histogram(wrk.thread, rate)
      if not histogram then
        counts.tick_ends = math.huge
        return
      end
      counts.histogram, counts.seen = histogram, ffi.C.kneepoint_allocate(histogram.length, 4)
    end
    local tick = math.max(tick_at(counts, time), counts.tick)
    flush(counts, tick)
    counts.tick, counts.tick_ends = tick, counts.stopped - window + (tick + 1) * tick_s
  end

  -- To be called once the thread has ended. Returns whether its reports were complete.
  function ticks.finish(counts)
    if counts.tick_ends == math.huge then return false end
    flush(counts, 2 ^ 30)
    return true
  end

  return ticks
end
