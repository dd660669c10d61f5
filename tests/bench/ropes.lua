-- Many small ropes, each let fall from one end, at 60 frames a second.
-- params: count (1000), links (32), wall (time by the wall clock).
local measure = require "measure"

local clock = params.wall and measure.wall or os.clock
local started

function reset()
  for i = 1, params.count or 1000 do
    local from = vec3(i % 32, 2, i // 32)
    rope.new { from = from, to = from + engine.rng:direction(), links = params.links or 32, pin = 1 }
  end
end

function compute()
  world.step()
  if engine.is_first_frame then
    started = clock()
  elseif engine.frame == engine.frame_end then
    local ms = (clock() - started) * 1000 / (engine.frame - engine.frame_start)
    print(("ropes_ms %.4f springs %d"):format(ms, rope.stats().springs))
  end
end
