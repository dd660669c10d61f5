-- Clocks for benchmark scripts. Each script prints its results as NAME VALUE pairs, which run.lua reads.
local measure = {}

-- Seconds on the wall. os.clock adds up every thread, so it suits one thread only. A call takes about a millisecond.
function measure.wall()
  local date <close> = assert(io.popen "date +%s.%N")
  return assert(date:read "n")
end

local function sorted_times(runs, work, clock)
  local times = {}
  for run = 1, runs do
    local start = clock()
    work()
    times[run] = clock() - start
  end
  table.sort(times)
  return times
end

-- The median time that `work` took in an odd number of runs, in seconds, by `clock` (os.clock by default).
function measure.median(runs, work, clock)
  return sorted_times(runs, work, clock or os.clock)[(runs + 1) // 2]
end

-- The least, to set beside a peer that reports its own least.
function measure.best(runs, work, clock)
  return sorted_times(runs, work, clock or os.clock)[1]
end

return measure
