-- A rope that hangs from a moving hand.
local line

-- Runs once, on the first frame.
function reset()
  line = rope.new { name = "line", from = { 0, 1.5, 0 }, to = { 1, 1.5, 0 }, links = 20 }
end

-- Runs on every frame, before the rope moves.
function compute()
  line:pin(1, { params.reach * math.sin(params.rate * engine.time), 1.5, 0 })
end

-- Says what pictures show.
function view()
  line:draw()
end
