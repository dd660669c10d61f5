-- Random choices for the soak tests. They draw from math.random, so a seed repeats them.
local chance = {}

-- Each factor of ten is as likely as another.
function chance.between(low, high)
  return low * (high / low) ^ math.random()
end

function chance.pick(...)
  return (select(math.random(select("#", ...)), ...))
end

return chance
