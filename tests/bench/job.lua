-- A whole job: a crowd whose members go from a walk into a run over uneven ground, with planted feet and capes.
-- params: model (a character with "walk" and "run" clips, a "neck" and a "chest"), count (100).
local feet = require "anim.feet"
local player = require "anim.player"

local CAPE_SIDE, CAPE_CELL = 16, 0.04
local GROUND_SIDE, GROUND_CELL = 129, 1
local WALK_SPEED, RUN_SPEED = 1.2, 4

local members

local function ground_height(x, z)
  return 0.15 * math.sin(0.5 * x) * math.sin(0.4 * z)
end

local function make_ground()
  local heights, half = {}, (GROUND_SIDE - 1) / 2
  for row = -half, half do
    for column = -half, half do
      heights[#heights + 1] = ground_height(column * GROUND_CELL, row * GROUND_CELL)
    end
  end
  world.collider {
    shape = "heightfield",
    heights = heights,
    columns = GROUND_SIDE,
    rows = GROUND_SIDE,
    cell = GROUND_CELL,
  }
end

local function add_cape(figure)
  local behind = world.raycast(figure:joint "neck" - vec3(0, 0.1, 1), { 0, 0, 1 }, { characters = true })
  local cape = soft.cloth {
    origin = behind - vec3(CAPE_CELL * (CAPE_SIDE - 1) / 2, 0, 0.02),
    columns = CAPE_SIDE,
    rows = CAPE_SIDE,
    cell = CAPE_CELL,
    down = { 0, -1, -0.7 },
  }
  for i = 1, CAPE_SIDE do
    cape:attach(i, figure, "chest")
  end
end

local function make_member(x, z)
  local figure = skeleton.load(params.model, { position = { x, ground_height(x, z), z }, collide = true })
  figure.clips.walk.velocity, figure.clips.run.velocity = { 0, 0, WALK_SPEED }, { 0, 0, RUN_SPEED }
  add_cape(figure)
  local gaits = { { clip = "walk", at = 0 }, { clip = "run", at = 1 } }
  local legs = player.new(figure, {
    start = "move",
    states = { move = { blend = gaits, parameter = "haste" } },
    parameters = { haste = 0 },
  })
  return { player = legs, feet = feet.new(figure), delay = engine.rng:uniform(0, 2) }
end

function reset()
  make_ground()
  members = {}
  for i = 0, (params.count or 100) - 1 do
    members[i + 1] = make_member(3 * (i % 10), 3 * (i // 10))
  end
end

function compute()
  for _, member in ipairs(members) do
    member.player:set("haste", math.max(0, math.min((engine.time - member.delay) / 8, 1)))
    member.player:update()
    member.feet:update()
  end
end
