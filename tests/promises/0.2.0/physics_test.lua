-- Surface contact, garments, weights, rods, solid jelly, rigid bodies and ragdolls. What is simulated is held only to
-- what theory says, with room to spare.
local humanoid = require "anim.humanoid"
local support = require "support"
local test = require "anim.test"
local has, write, equal, near = support.has, support.write, test.equal, test.near

test.case("surface contact", function()
  equal(world.contact, "points")
  write(world, { contact = "surface" })
  local slab = world.collider { shape = "mesh", mesh = mesh.box { size = { 1, 0.2, 1 } } }
  local function sheet(height)
    local corner = { -0.1, height, -0.1 }
    return soft.cloth { origin = corner, columns = 5, rows = 5, down = { 0, 0, 1 }, self_collide = true }
  end
  local lower, upper, ghost = sheet(0.12), sheet(0.15), sheet(0.18)
  write(upper, { contact = "surface", layer = 1 })
  write(ghost, { ignore = { "*" } })
  world.step(0.4)
  assert(0.1 < lower:point(13).y and lower:point(13).y < upper:point(13).y and ghost:point(13).y < 0)
  equal(upper:stats().crossings, 0)
  equal({ upper:faults() }, { {}, {} })
  equal(select(4, world.raycast({ 0.4, 1, 0.4 }, { 0, -1, 0 }, { object = true })), slab)
  local springs = humanoid.new({}):springs { root = "Spine2", contact = "surface", link = true }
  has(springs, { contact = "surface", link = true })
end)

test.case("fabrics", function()
  local square = mesh.grid { columns = 5, rows = 5, cell = 0.25 }
  for name, density in pairs { silk = 0.06, cotton = 0.15, jersey = 0.18, wool = 0.62, denim = 0.26, leather = 0.56 } do
    near(soft.cloth({ mesh = square, fabric = name }).mass, density, 1e-5, name)
  end
  near(soft.cloth({ mesh = square, fabric = { density = 0.3, stretch = 1000, bend = 1e-6 } }).mass, 0.3, 1e-5)
  equal({ #soft.cloth { mesh = square, subdivide = 1 }, #soft.cloth { mesh = square, spacing = 0.5 } }, { 81, 25 })
end)

test.case("garments", function()
  local s = humanoid.new {}
  local shape = support.cape(s)
  local held = soft.garment { skeleton = s, mesh = shape:paint("none", 0), freedom = "none", ignore = "*" }
  local cape = soft.garment { skeleton = s, mesh = shape, margin = 0.01, thickness = 0.004 }
  has(cape, { contact = "surface", self_collide = true, friction = 0.2 })
  equal(#cape, #shape)
  world.step(1 / 30)
  s:teleport { 1, 0, 0 }
  world.step(1 / 30)
  near(held:point(20), shape:point(20) + vec3(1, 0, 0), 0.02)
  near(cape:point(20), shape:point(20) + vec3(1, 0, 0), 0.2)
end)

test.case("weights and ties", function()
  local cord = rope.new { points = { { 0, 2, 0 }, { 0, 1, 0 } }, links = 4, mass = 0.05, pin = 1 }
  local lamp = rigid.new { shape = "sphere", radius = 0.1, mass = 10, position = { 0, 0.9, 0 } }
  cord:tie(#cord, lamp, { 0, 0.1, 0 })
  local tail = rope.new { from = { 0, 1.4, 0 }, to = { 0, 1.3, 0 }, links = 1 }
  tail:set_mass("1..2", 1)
  near(tail.mass, 2)
  tail:tie(1, cord, 3, { length = 0.1, stiffness = 1 })
  world.step(0.5)
  near({ cord:tension(1), cord:tension(4) }, { 12 * 9.81, 10 * 9.81 }, 6)
  cord:untie(#cord)
  world.step(0.2)
  near(lamp.velocity.y, -0.2 * 9.81, 0.1)
end)

test.case("rods", function()
  local options = { links = 20, bend_rigidity = 20, twist_rigidity = 15, viscosity = 0.05, clamp = 1 }
  local rod = has(rope.new(options), { bend_rigidity = 20, twist_rigidity = 15, viscosity = 0.05 })
  local start, rest = rod:point(1), rod:orientation(1)
  near(rest * vec3(0, 1, 0), { 1, 0, 0 }, 1e-5)
  local turned = quat.axis_angle({ 1, 0, 0 }, 0.5) * rest
  rod:pin(1, start, turned)
  world.step(1)
  near(rod:orientation(1), turned, 1e-4)
  near(start.y - rod:point(21).y, 9.81 / (8 * 20), 0.01)
end)

test.case("solid jelly", function()
  world.floor = 0
  local jelly =
    soft.jelly { mesh = mesh.box { size = 0.25 }, position = { 0, 0.125, 0 }, solid = true, viscosity = 0.01 }
  has(jelly, { solid = true, viscosity = 0.01 })
  world.step(0.2)
  local top = 0
  for _, point in ipairs(jelly:points()) do
    top = math.max(top, point.y)
  end
  near(top, 0.25, 0.05)
end)

test.case("rigid bodies", function()
  world.floor = 0
  local ball = rigid.new { name = "ball", shape = "sphere", radius = 0.1, position = { 0, 5, 0 }, bake = false }
  write(ball, { mass = 2, friction = 0.3, bounce = 0.5, velocity = { 1, 0, 0 }, spin = { 0, 1, 0 }, ignore = { "x" } })
  write(ball, { color = { 1, 0, 0 } })
  ball:push({ 2, 0, 0 }, ball.center)
  local prop = skeleton.new {}
  prop:attach(ball, { position = { 0, 1, 0 } })
  local resting = {
    rigid.new { shape = "box", size = 0.2, position = { 0, 0.15, 2 } },
    rigid.new { shape = "capsule", radius = 0.1, length = 0.3, position = { 0, 0.15, 3 }, rotation = { 1, 0, 0, 1 } },
    rigid.new { shape = "hull", mesh = mesh.box { size = 0.2 }, position = { 0, 0.15, 4 } },
  }
  world.step(0.5)
  near(ball.position, { 1, 5 - 9.81 / 8, 0 }, 0.02)
  near(prop.position, ball.position + vec3(0, 1, 0), 1e-4)
  for _, body in ipairs(resting) do
    near(body.center.y, 0.1, 0.01)
  end
  ball:free()
  equal(engine.objects.ball, nil)
end)

test.case("joints", function()
  local function arm(z)
    return rigid.new { shape = "box", size = { 0.5, 0.1, 0.1 }, position = { 0.25, 2, z } }
  end
  local flap, swing, shelf, load = arm(0), arm(1), arm(2), arm(2.2)
  local hinge =
    rigid.joint { kind = "hinge", a = flap, anchor = { 0, 2, 0 }, axis = { 0, 0, 1 }, min = -0.5, max = 0.5 }
  rigid.joint { kind = "ball", a = swing, anchor = { 0, 2, 1 } }
  rigid.joint { kind = "fixed", a = shelf }
  local weld = rigid.joint { kind = "fixed", a = load, b = shelf }
  world.step(0.6)
  near(hinge.angle, -0.5, 0.02)
  near(swing.position:distance { 0, 2, 1 }, 0.25, 0.01)
  near(load.position.y, 2, 0.01)
  weld:free()
  world.step(0.3)
  assert(load.position.y < 1.7)
end)

test.case("ragdolls", function()
  world.floor = 0
  local s = humanoid.new {}
  local ragdoll = has(s:ragdoll { name = "fall", strength = 1, mass = 60, friction = 0.7 }, { mass = 60 })
  world.step(0.2)
  near(s:joint("Head").y, 1.6, 0.1)
  write(ragdoll, { strength = 0, friction = 0.8 })
  ragdoll:push("Head", { 0, 0, -30 }, s:joint "Head")
  world.step(1 / 60)
  assert(ragdoll.velocity.z < -0.2)
  world.step(2)
  local stats = ragdoll:stats()
  assert(#ragdoll > 10 and ragdoll.center.y < 0.4 and s:joint("Head").y < 0.6)
  assert(stats.gap < 0.01 and stats.excess < 0.2 and stats.speed >= 0 and stats.lowest > -0.01)
  ragdoll:free()
  equal(engine.objects.fall, nil)
end)
