-- A stiff square metre of cloth, let fall from two corners, at 60 frames a second.
-- params: side (points, 64), mesh (as shuffled triangles), capsules (how many move under it), self_collide,
-- wall (time by the wall clock), stretch (false skips measuring it).
local measure = require "measure"

local FRAMES = 120
local side = params.side or 64
local cell = 1 / (side - 1)
local clock = params.wall and measure.wall or os.clock
local cloth, numbers, capsules, started, paused, stretch

-- The grid's points in a random order; `numbers` says where each went.
local function shuffled_mesh()
  engine.rng:shuffle(numbers)
  local positions, triangles = {}, {}
  for i = 1, side * side do
    positions[i] = false
  end
  for i, number in ipairs(numbers) do
    local column, row = (i - 1) % side, (i - 1) // side
    positions[number] = { column * cell, 0, row * cell }
    if column + 1 < side and row + 1 < side then
      triangles[#triangles + 1] = { number, numbers[i + side], numbers[i + side + 1] }
      triangles[#triangles + 1] = { number, numbers[i + side + 1], numbers[i + 1] }
    end
  end
  return mesh.new { positions = positions, triangles = triangles }
end

local function mean_stretch()
  local points, sum = cloth:points(), 0
  for i = 0, side - 1 do
    for j = 1, side - 1 do
      local across = points[numbers[i * side + j]]:distance(points[numbers[i * side + j + 1]])
      local down = points[numbers[(j - 1) * side + i + 1]]:distance(points[numbers[j * side + i + 1]])
      sum = sum + math.abs(across / cell - 1) + math.abs(down / cell - 1)
    end
  end
  return sum / (2 * side * (side - 1))
end

-- Five by four, just behind where the cloth comes to hang, each moving through it and back.
local function capsule_position(i)
  local column, row = (i - 1) % 5, (i - 1) // 5 % 4
  return { 0.1 + 0.2 * column, -0.2 - 0.22 * row, -0.05 + 0.08 * math.sin(3 * engine.time + i) }
end

function reset()
  numbers, capsules, paused, stretch = {}, {}, 0, 0
  for i = 1, side * side do
    numbers[i] = i
  end
  local options = params.mesh and { mesh = shuffled_mesh() }
    or { columns = side, rows = side, cell = cell, down = { 0, 0, 1 }, shear = 1 }
  options.stiffness, options.bend, options.damping, options.drag = 1, 0, 0.1, 0
  options.pin, options.self_collide = { numbers[1], numbers[side] }, params.self_collide
  cloth = soft.cloth(options)
  for i = 1, params.capsules or 0 do
    capsules[i] = world.collider { shape = "capsule", radius = 0.04, length = 0.1, position = capsule_position(i) }
  end
end

function compute()
  for i, capsule in ipairs(capsules) do
    capsule.position = capsule_position(i)
  end
  world.step()
  local frame = engine.frame - engine.frame_start
  if frame == 1 then -- The first step lays out the constraints, which is set-up.
    started = clock()
  elseif frame > FRAMES / 2 and frame <= FRAMES and params.stretch ~= false then
    local before = clock()
    stretch = stretch + mean_stretch() / (FRAMES / 2)
    collectgarbage()
    paused = paused + clock() - before
  end
  if engine.frame == engine.frame_end then
    local ms = (clock() - started - paused) * 1000 / (frame - 1)
    print(("cloth_ms %.4f mean_stretch %.6f springs %d"):format(ms, stretch, cloth:stats().springs))
  end
end
