-- A little of everything whose bits could depend on the processor: poses, IK, bodies, contact and Lua's maths.
local arm, swing, bend

local function turning(name, axis)
  local made = clip.new { name = name, duration = 1 }
  for key = 0, 4 do
    made:track("upper"):add_rotation_key(key / 4, quat.axis_angle(axis, math.sin(key * math.pi / 2)))
  end
  return made
end

function reset()
  arm = skeleton.new { name = "arm", position = { 0, 1.5, 0 }, rotation = quat.euler(0.1, 0.2, 0.3), scale = 1.1 }
  arm:add { name = "upper" }
  arm:add { name = "lower", parent = "upper", offset = { 0.4, 0, 0 } }
  arm:add { name = "hand", parent = "lower", offset = { 0.4, 0, 0 } }
  swing, bend = turning("swing", { 0, 1, 0 }), turning("bend", { 0, 0, 1 })

  rope.new { name = "line", from = arm:joint "hand", to = { 1, 0.5, 0 }, links = 30, attach = { { 1, arm, "hand" } } }
  soft.cloth {
    name = "sheet",
    origin = { -0.5, 1, -0.5 },
    down = { 0, 0, 1 },
    columns = 21,
    rows = 21,
    cell = 0.05,
    self_collide = true,
  }
  soft.blob { name = "blob", center = { 2, 1, 0 } }
  soft.jelly { name = "jelly", mesh = mesh.sphere { radius = 0.3 }, position = { -2, 0.5, 0 } }
  world.collider { shape = "sphere", position = { 0, 0.5, 0 }, radius = 0.3 }
  world.floor = 0
end

function compute()
  arm:blend(swing, engine.time, bend, engine.time ^ 1.3, 0.4)
  ik.limb(arm, "upper", vec3(0.5, 1.3, 0) + engine.rng:direction() * 0.01, { weight = 0.5 })
  world.wind = { math.exp(engine.time), 0, engine.rng:normal(0, 1) }
  engine.record("maths", { math.log(1 + engine.time), math.atan(engine.time, 2), math.tan(engine.time) })
end
