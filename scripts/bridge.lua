-- A rope bridge that gives way: a timetable shakes it, and then lets go of its ends one by one.
local Simulation = require "anim.simulation"

local SPAN, WIDTH, HEIGHT, RAIL = 4, 0.6, 2.5, 0.55
local PLANKS = 35

local Bridge = Simulation:extend()

function Bridge:setup()
  for side = -1, 1, 2 do
    local center = vec3(side * (SPAN / 2 + 0.52), HEIGHT / 2, 0)
    world.collider { shape = "box", size = { 1, HEIGHT, 1.4 }, position = center, color = "#8a8f7a" }
  end

  -- The deck is a strip of cloth that is longer than the gap. Its far end is brought in to the bank during the warm-up.
  local cell = WIDTH / 5
  local deck = soft.cloth {
    name = "deck",
    origin = { -SPAN / 2, HEIGHT, -WIDTH / 2 },
    columns = PLANKS + 1,
    rows = 6,
    cell = cell,
    down = { 0, 0, 1 },
    pin = "left",
    color = "#b07a42",
  }
  local function hold_far_end(lift)
    for row = 1, 6 do
      local z = (row - 1) * cell - WIDTH / 2
      deck:pin(deck:index(PLANKS + 1, row), { SPAN / 2, HEIGHT + lift * z, z })
    end
  end
  hold_far_end(0)

  for side = -1, 1, 2 do
    local z = side * WIDTH / 2
    for bank = -1, 1, 2 do
      local center = vec3(bank * (SPAN / 2 + 0.05), HEIGHT + RAIL / 2, z)
      world.collider { shape = "capsule", radius = 0.035, length = RAIL, position = center, color = "#5c4326" }
    end
    local rail = rope.new {
      from = { -SPAN / 2, HEIGHT + RAIL, z },
      to = { SPAN / 2, HEIGHT + RAIL, z },
      length = PLANKS * cell,
      links = 40,
      radius = 0.015,
      pin = { 1, 41 },
      color = "#d9c28f",
    }
    self:at(1.6 + 0.3 * side, function()
      rail:unpin(41)
    end)
  end

  self:during(0.2, 1.4, function(progress)
    hold_far_end(0.5 * math.sin(6 * math.pi * progress))
  end)
  for row = 1, 6 do
    self:at(2 + 0.12 * row, function()
      deck:unpin(deck:index(PLANKS + 1, row))
    end)
  end
end

return Bridge:new()
