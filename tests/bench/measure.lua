-- Clocks for benchmark scripts. Each script prints its results as NAME VALUE pairs, which run.lua reads.
local measure = {}

-- Seconds on the wall. os.clock adds up every thread, so it suits one thread only. A call takes about a millisecond.
function measure.wall()
  local date <close> = assert(io.popen "date +%s.%N")
  return assert(date:read "n")
end

-- The least time that `work` took in `runs` tries, in seconds, by `clock` (os.clock by default).
function measure.best(runs, work, clock)
  clock = clock or os.clock
  local best = math.huge
  for _ = 1, runs do
    local start = clock()
    work()
    best = math.min(best, clock() - start)
  end
  return best
end

return measure
