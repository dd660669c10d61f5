-- Scenes in which every count is `params.times` as large, spread over as many times the ground.
local Simulation = require "anim.simulation"

local times = params.times or 1
local rows = {}

-- Places on a square lattice, 3 m apart, in no order.
local function places(count)
  local side, list = math.ceil(math.sqrt(count)), {}
  for i = 0, count - 1 do
    table.insert(list, math.random(i + 1), vec3(i % side * 3, 0, i // side * 3))
  end
  return list
end

local function scatter_balls(count)
  local list = places(count)
  for _, place in ipairs(list) do
    world.collider { shape = "sphere", position = place }
  end
  return list
end

-- Every other collider is on a bone.
function rows.springs()
  local dogs = {}
  for i, place in ipairs(places(100 * times)) do
    local dog = skeleton.new { position = place }
    local bone = dog:add { name = "hips", offset = { 0, 1, 0 } }
    for joint = 1, 4 do
      bone = dog:add { name = "tail" .. joint, parent = bone, offset = { 0, 0, -0.1 } }
    end
    dog:springs { root = "tail1" }
    if i % 2 == 0 then
      world.collider { shape = "sphere", radius = 0.1, skeleton = dog, bone = "hips", position = { 0, -0.15, -0.3 } }
    else
      world.collider { shape = "sphere", radius = 0.1, position = place + vec3(0, 0.85, -0.3) }
    end
    dogs[i] = dog
  end
  return function()
    local pose = { rotation = quat.axis_angle({ 0, 1, 0 }, math.sin(6 * engine.time)) }
    for _, dog in ipairs(dogs) do
      dog:set("hips", pose)
    end
  end
end

function rows.particles()
  local Shower = Simulation:extend()
  function Shower:setup()
    local balls = scatter_balls(50 * times)
    local sparks = self:particles { name = "sparks", capacity = 500 * times }
    world.floor = -0.5
    for i = 1, 500 * times do
      sparks:spawn(balls[i % #balls + 1] + vec3(math.random() - 0.5, 1 + math.random(), math.random() - 0.5))
    end
  end
  return Shower:new()
end

function rows.rays()
  local balls = scatter_balls(200 * times)
  return function()
    for _, place in ipairs(balls) do
      assert(world.raycast(place + vec3(0.1, 5, 0), { 0, -1, 0 }))
    end
  end
end

-- The rows below do all their work at once.

local function chain(count, offset)
  local snake, bone = skeleton.new { name = "snake" }, nil
  for i = 1, count do
    bone = snake:add { name = "bone" .. i, parent = bone, offset = offset and offset(i) or { 0, 0.1, 0 } }
  end
  return snake
end

local function sway(time, bone)
  return quat.axis_angle({ math.sin(bone), 1, math.cos(time) }, 0.4 * math.sin(2 * math.pi * time + bone))
end

local function swaying(bones, keys)
  local motion = clip.new { name = "sway" }
  for bone = 1, bones do
    local track = motion:track("bone" .. bone)
    for key = 0, keys - 1 do
      track:add_rotation_key(key / 30, sway(key / 30, bone))
    end
  end
  return motion
end

function rows.teleports()
  local original = chain(3)
  original:springs { root = "bone2" }
  for i = 1, 1000 * times do
    original:clone():teleport { 3 * i, 0, 0 }
  end
end

function rows.crowd()
  local original = chain(1)
  for i = 1, 10 do
    original:add { name = "limb" .. i, offset = { 0, 0.1 * i, 0 }, mesh = mesh.sphere { radius = 0.2 } }
  end
  original.collide = true
  for i = 1, 1000 * times do
    local place = vec3(3 * (i % 100), 0, 3 * (i // 100))
    original:clone().position = place
    assert(world.raycast(place + vec3(0, 5, 0), { 0, -1, 0 }, { characters = true }))
  end
end

function rows.models()
  local file = params.folder .. "/model.glb"
  local original = chain(30)
  original:skin(mesh.grid { columns = 48, rows = 48 })
  original:export(file)
  local bytes = assert(io.open(file, "rb")):read "a"
  for i = 1, 100 * times do
    local copy = ("%s/model%d.glb"):format(params.folder, i)
    assert(assert(io.open(copy, "wb")):write(bytes)):close()
    skeleton.load(copy):free()
    os.remove(copy)
  end
end

function rows.edits()
  local snake, motion = chain(8), clip.new { name = "sway" }
  for key = 1, 5000 * times do
    motion:track("bone1"):add_rotation_key(key / 30, sway(key / 30, 1))
    motion:track("bone1"):add_position_key(key / 30, { 0, 1, 0 })
    snake:apply(motion, key / 30)
  end
end

function rows.backward()
  local track = clip.new({ name = "sway" }):track "bone1"
  for key = 15000 * times, 1, -1 do
    track:add_position_key(key / 30, { key, 0, 0 })
  end
end

function rows.events()
  local motion = clip.new { duration = 6000 * times }
  for time = 6000 * times, 1, -1 do
    motion:add_event(time, "step")
  end
end

function rows.indexed()
  local motion = clip.new()
  for bone = 1, 6000 * times do
    motion:track(bone)
  end
end

function rows.flat()
  local snake, weights = chain(1), {}
  for i = 1, 5000 * times do
    snake:add { name = "flat" .. i, parent = "bone1", scale = 0 }
  end
  local skin = mesh.grid { columns = 100 * times, rows = 50 }
  for i = 1, #skin do
    weights[i] = { bone1 = 1 }
  end
  snake:skin(skin, { weights = weights })
end

function rows.bvh()
  chain(200 * times):export(params.folder .. "/chain.bvh", { clips = { swaying(200 * times, 60) } })
end

function rows.weights()
  local snake = chain(500 * times, function(i)
    return { 0.02 * math.sin(i / 10), 0.1, 0 }
  end)
  local positions, triangles = {}, {}
  for i = 1, 5000 * times do
    positions[i] = { 0.5 * math.cos(i), i / 100, 0.5 * math.sin(i) }
    triangles[i] = { i, i % (5000 * times) + 1, (i + 1) % (5000 * times) + 1 }
  end
  snake:skin(mesh.new { positions = positions, triangles = triangles })
end

function rows.reduce()
  swaying(8, 1500 * times):reduce(chain(8), 0.001)
end

if params.row == "particles" then
  return rows.particles()
end

local step
return {
  reset = function()
    step = rows[params.row]()
  end,
  compute = function()
    if step then
      step()
    end
  end,
}
