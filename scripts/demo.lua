-- The demo: a caped runner laps an island of hills with planted feet, past a flag, a line of pennants and a jelly.
local feet = require "anim.feet"
local humanoid = require "anim.humanoid"
local island = require "demo.island"
local noise = require "anim.noise"

local TURN = 2 * math.pi
local LAP = 4.9 -- seconds: seven strides of the run, so that the film loops
local HOPS = 3 -- of the jelly, in a lap
local MAST, POST = island.point(0.2, -0.9, 2.9), island.point(-1.9, 0.5, 1.3)
local JELLY_HOME = island.point(1.2, 0.4, 0.42)
local PENNANTS = { "#f2b632", "#e0457b", "#f1ece0", "#39b8c9", "#f2b632", "#e0457b" }
local LINKS_APART = 4

local gusts = noise.new { frequency = 0.6, amplitude = 0.8, octaves = 2 }
local hero, track, footwork, line, pennants, jelly

local function run()
  local angle = TURN * engine.time / LAP - 0.9
  hero.position = island.point(track * math.sin(angle), track * math.cos(angle))
  hero.rotation = quat.axis_angle({ 0, 1, 0 }, angle + TURN / 4)
  hero:apply("run", engine.time)
  hero:set("Spine", { rotation = quat.euler(0, 0.1, -0.14) * select(2, hero:get "Spine") }) -- leans into the bend
  footwork:update()
end

-- A sheet whose point for each column and row is `place(across, down)`, with both from 0 to 1.
local function sheet(columns, rows, place)
  local positions = {}
  for i = 0, columns * rows - 1 do
    positions[i + 1] = place(i % columns / (columns - 1), i // columns / (rows - 1))
  end
  return mesh.new { positions = positions, triangles = mesh.grid({ columns = columns, rows = rows }):triangles() }
end

local function add_cape()
  local chest, columns = hero:transform "Spine2", 15
  local shape = sheet(columns, 22, function(across, down)
    local angle, width = 2.3 * (across - 0.5), 0.15 + 0.3 * down ^ 0.7
    local back = 0.04 + 0.5 * down + 0.5 * width * math.cos(angle)
    return chest * vec3(width * math.sin(angle), 0.185 - 0.75 * down, -back)
  end)
  local cape = soft.cloth { name = "cape", mesh = shape, attach = { { "1.." .. columns, hero, "Spine2" } } }
  cape.drag, cape.bend, cape.margin, cape.color = 1.6, 0.3, 0.02, "#e0302c"
end

local function add_bunting()
  local from, links = MAST - vec3(0, 0.95, 0), LINKS_APART * (#PENNANTS + 1)
  local length = 1.04 * from:distance(POST)
  line = rope.new { name = "line", from = from, to = POST, links = links, length = length, radius = 0.012, drag = 3 }
  line.color, line.damping, pennants = "#f1ece0", 1, {}
  line:pin(1)
  line:pin(links + 1)
  for i, color in ipairs(PENNANTS) do
    local left, right = line:point(LINKS_APART * i), line:point(LINKS_APART * i + 2)
    local shape = sheet(3, 5, function(across, down)
      return left:lerp(right, 0.5 + (across - 0.5) * (1 - 0.9 * down)) - vec3(0, 0.28 * down, 0)
    end)
    pennants[i] = soft.cloth { name = "pennant" .. i, mesh = shape, drag = 1, damping = 1, color = color }
  end
end

local function hang_pennants()
  for i, pennant in ipairs(pennants) do
    for corner = 1, 3 do
      pennant:pin(corner, line:point(LINKS_APART * i + corner - 1))
    end
  end
end

-- Throws the jelly up and toward its home, at each beat.
local function hop()
  local beat = LAP / HOPS
  if (engine.time + beat / 2) % beat < engine.delta_time then
    local middle = (jelly:point(1) + jelly:point(#jelly)) / 2
    jelly:push((JELLY_HOME - middle) * vec3(1, 0, 1) + vec3(0, 4.6, 0))
  end
end

function reset()
  hero = humanoid.new { name = "hero", collide = true }
  track = hero.clips.run.velocity.z * LAP / TURN
  footwork = feet.new(hero, { ground = island.height })
  island.build(track, { MAST, POST })
  run()
  add_cape()
  add_bunting()
  local corner = MAST + vec3(-0.03, -0.06, 0)
  soft.cloth {
    name = "flag",
    origin = corner,
    columns = 27,
    rows = 17,
    cell = 0.05,
    across = { -1, 0, 0 },
    pin = "left",
    drag = 22,
    color = "#ffb424",
  }
  local pudding = mesh.sphere { radius = 0.4 }
  jelly = soft.jelly {
    name = "jelly",
    mesh = pudding,
    position = JELLY_HOME,
    stiffness = 0.7,
    friction = 0.6,
    color = "#e0457b",
  }
  jelly.damping = 1.5
end

function compute()
  run()
  hang_pennants()
  hop()
  world.wind = vec3(-1.7, 0, -0.3) + gusts:vector(engine.time)
end

function get_frame_state()
  return footwork:get_frame_state()
end

function set_frame_state(state)
  footwork:set_frame_state(state)
end
