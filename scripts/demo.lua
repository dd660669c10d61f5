-- The demo: a dressed runner follows a path over hills, and a ball swings down on its rope and fells her pursuer.
local feet = require "anim.feet"
local humanoid = require "anim.humanoid"
local island = require "demo.island"
local matcher = require "anim.matcher"
local wardrobe = require "demo.wardrobe"

local TRAP = island.track(-0.42)
local HOOK = TRAP + vec3(0, 3, 0) -- the ball hangs from here,
local LATCH = HOOK + vec3(2.3, 0, 0) -- and is held back from here

local hero, chaser, ragdoll, ball, tether

-- One who runs round the track between two angles. The matcher finds the steps, and the feet fit them to the hills.
local function runner(options, from, to)
  options.position, options.rotation = island.track(from), quat.euler(0, from + math.pi / 2, 0)
  local body, path = humanoid.new(options), {}
  for i = 1, 24 do
    path[i] = island.track(from + (to - from) * i / 24)
  end
  local motion = matcher.new(body)
  motion:follow(path, { speed = 3.3 })
  return { body = body, motion = motion, footwork = feet.new(body, { ground = island.height, motion = motion }) }
end

local function move(person)
  person.motion:update()
  person.footwork:update()
end

local function dress(body)
  soft.garment { name = "skirt", skeleton = body, mesh = wardrobe.skirt(body), color = "#e0302c" }
  soft.garment { name = "cape", skeleton = body, mesh = wardrobe.cape(body), layer = 1, drag = 2, color = "#f2b632" }
end

-- A rope of 200 g from a fixed point to the ball.
local function hang(name, from)
  local knot = ball.position + (from - ball.position):normalized() * ball.radius
  local line = rope.new { name = name, from = from, to = knot, links = 10, mass = 0.2, radius = 0.018, pin = 1 }
  line:tie(#line, ball)
  return line
end

function reset()
  island.build { HOOK, LATCH }

  hero = runner({ name = "hero", colors = { shirt = "#f1ece0" } }, -2.3, 0.95)
  dress(hero.body)
  chaser = runner({ name = "chaser" }, -3.9, 0.95)
  ragdoll = chaser.body:ragdoll { strength = 1 }

  ball = rigid.new { name = "ball", shape = "sphere", radius = 0.33, mass = 60, color = "#e0457b" }
  ball.position = HOOK + vec3(1.62, -0.55, 0)
  hang("line", HOOK)
  tether = hang("tether", LATCH)
end

function compute()
  move(hero)
  wardrobe.make_room(hero.body)
  if ragdoll.strength == 0 then
    hero.motion:steer({ 0, 0, 0 }, TRAP - hero.body.position) -- she stops, and turns to look
    return
  end

  move(chaser)
  if chaser.body.position:distance(TRAP) < 2.1 then
    tether:untie(#tether)
  end
  if chaser.body:joint("Spine2"):distance(ball.position) < 0.7 then
    ragdoll.strength = 0 -- limp, as the ball lands
  end
end

-- With these two, an interrupted bake resumes.
local function parts()
  return { hero.motion, hero.footwork, chaser.motion, chaser.footwork }
end

function get_frame_state()
  local state = {}
  for i, part in ipairs(parts()) do
    state[i] = part:get_frame_state()
  end
  return state
end

function set_frame_state(state)
  for i, part in ipairs(parts()) do
    part:set_frame_state(state[i])
  end
end
