-- A row of pendulums, each a rope of one link. Their lengths come from the period of a pendulum, so that each makes one
-- more swing than the last in CYCLE seconds: they drift apart into waves, and come back into line.
local COUNT, SLOWEST, CYCLE = 12, 12, 20
local ANGLE, HEIGHT, SPACING = 0.4, 0.9, 0.09

local pendulums

function reset()
  pendulums = {}
  for i = 1, COUNT do
    local period = CYCLE / (SLOWEST + i - 1) / (1 + ANGLE ^ 2 / 16) -- a wide swing is a little slower
    local length = world.gravity:length() * (period / (2 * math.pi)) ^ 2
    local pivot = vec3(0, HEIGHT, (i - 1) * SPACING)
    pendulums[i] = rope.new {
      from = pivot,
      to = pivot + vec3(math.sin(ANGLE), -math.cos(ANGLE), 0) * length,
      links = 1,
      pin = { 1 },
      radius = 0.002,
      damping = 0,
      drag = 0,
    }
  end
end

function view()
  draw.line(pendulums[1]:point(1), pendulums[COUNT]:point(1), { width = 3 })
  for i, pendulum in ipairs(pendulums) do
    pendulum:draw()
    draw.point(pendulum:point(2), { size = 14, color = { i / COUNT, 0.45, 1 - i / COUNT } })
  end
end
