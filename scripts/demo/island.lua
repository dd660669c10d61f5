-- The demo's scenery: a round island of hills with a track, trees and a mast. It never moves, so it is one skeleton
-- with rigid parts, which a bake stores once.
local island = {}

local RADIUS, SECTORS, TRACK_RADIUS, TRACK_WIDTH = 4.3, 96, 2.6, 0.8
local HILLS = { { -3.2, -1.6, 0.5, 1.9 }, { 1.9, -3, 0.75, 2.1 } } -- x, z, height, width
local TREES = { { -3.5, -1.6, 1.5 }, { -2.5, -2.9, 1.9 }, { 2.7, -2.8, 1.2 }, { 3.5, -1.7, 1.5 }, { 3.9, -0.3, 1 } }
local STONES = { { -3.4, 1.7, 0.2 }, { -3.05, 2.15, 0.12 }, { 3.3, 2, 0.17 }, { 0.9, 0.2, 0.1 }, { -0.6, -3.7, 0.22 } }

function island.height(x, z)
  local height = 0.25
  for _, hill in ipairs(HILLS) do
    height = height + hill[3] * math.exp(-((x - hill[1]) ^ 2 + (z - hill[2]) ^ 2) / hill[4] ^ 2)
  end
  return height
end

function island.point(x, z, above)
  return vec3(x, island.height(x, z) + (above or 0), z)
end

-- The point of the track at an angle: 0 is toward +Z, and a quarter turn toward +X.
function island.track(angle)
  return island.point(TRACK_RADIUS * math.sin(angle), TRACK_RADIUS * math.cos(angle))
end

-- A surface through rings about the Y axis, from the inside or the top. `place(ring, x, z)` is given a unit direction.
local function rings(count, sectors, place, color, smooth)
  local positions, triangles = {}, {}
  for ring = 0, count do
    for sector = 1, sectors do
      local angle = 2 * math.pi * sector / sectors
      table.insert(positions, place(ring / count, math.sin(angle), math.cos(angle)))
      local here, beside = ring * sectors + sector, ring * sectors + sector % sectors + 1
      if ring < count then
        table.insert(triangles, { here, here + sectors, beside + sectors })
        table.insert(triangles, { here, beside + sectors, beside })
      end
    end
  end
  return mesh.new { positions = positions, triangles = triangles, color = color, smooth = smooth }
end

local function band(inner, outer, color)
  return rings(math.ceil((outer - inner) / 0.2), SECTORS, function(t, x, z)
    local radius = inner + (outer - inner) * t
    return island.point(x * radius, z * radius)
  end, color, true)
end

local function cliff()
  return rings(1, SECTORS, function(t, x, z)
    return island.point(x * RADIUS, z * RADIUS) * vec3(1, 1 - t, 1)
  end, "#8a5f3d", true)
end

local function cone(radius, height, color)
  return rings(1, 9, function(t, x, z)
    return vec3(x * radius * t, height * (1 - t), z * radius * t)
  end, color)
end

local function add_tree(s, x, z, size)
  local trunk = mesh.capsule { radius = 0.04 * size, length = 0.5 * size, color = "#6b4529" }
  s:add { offset = island.point(x, z), mesh = trunk }
  for tier, color in ipairs { "#2c7a4b", "#358a52", "#429b59" } do
    local boughs = cone((0.37 - 0.07 * tier) * size, 0.42 * size, color)
    s:add { offset = island.point(x, z, (0.2 * tier - 0.02) * size), mesh = boughs }
  end
end

local function add_collider()
  local heights, side = {}, 41
  local cell = 2 * RADIUS / (side - 1)
  for i = 0, side * side - 1 do
    heights[i + 1] = island.height(i % side * cell - RADIUS, i // side * cell - RADIUS)
  end
  local corner = { -RADIUS, 0, -RADIUS }
  world.collider {
    shape = "heightfield",
    position = corner,
    columns = side,
    rows = side,
    cell = cell,
    heights = heights,
    bake = false,
  }
end

local function add_beam(s, from, to)
  local beam = mesh.capsule { radius = 0.04, length = from:distance(to), color = "#f1ece0" }
  s:add { offset = (from + to) / 2, rotation = quat.between({ 0, 1, 0 }, to - from), mesh = beam }
end

-- The mast stands on the lawn, and has an arm to each of `tips`.
function island.build(tips)
  local s = skeleton.new { name = "island" }
  local inner, outer = TRACK_RADIUS - TRACK_WIDTH / 2, TRACK_RADIUS + TRACK_WIDTH / 2
  s:add { name = "lawn", mesh = band(0, inner, "#6cb04e") }
  s:add { name = "track", mesh = band(inner, outer, "#dfc48d") }
  s:add { name = "verge", mesh = band(outer, RADIUS, "#6cb04e") }
  s:add { name = "cliff", mesh = cliff() }
  for _, tree in ipairs(TREES) do
    add_tree(s, table.unpack(tree))
  end
  for _, stone in ipairs(STONES) do
    local shape = mesh.sphere { radius = stone[3], color = "#a3a6ad" }
    s:add { offset = island.point(stone[1], stone[2]), scale = { 1.3, 0.75, 1 }, mesh = shape }
  end
  local foot, fork = island.point(0, 1), island.point(0, 1, 3.1)
  add_beam(s, foot, fork)
  for _, tip in ipairs(tips) do
    add_beam(s, fork, tip)
    s:add { offset = tip, mesh = mesh.sphere { radius = 0.075, color = "#f2b632" } }
  end
  add_collider()
end

return island
