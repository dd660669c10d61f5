-- A door is a skeleton too, with a clip on its hinge. Two state machines wait on each other: the visitor stops at the
-- door and waves, the door opens, and the visitor walks through.
local humanoid = require "anim.humanoid"
local player = require "anim.player"

local visitor, door

local function make_door()
  local s = skeleton.new { name = "door" }
  local function part(parent, offset, size, color)
    s:add { parent = parent, offset = offset, mesh = mesh.box { size = size, color = color } }
  end
  part(nil, { -0.55, 1.05, 0 }, { 0.1, 2.1, 0.16 }, "#e9e2d2")
  part(nil, { 0.55, 1.05, 0 }, { 0.1, 2.1, 0.16 }, "#e9e2d2")
  part(nil, { 0, 2.15, 0 }, { 1.2, 0.1, 0.16 }, "#e9e2d2")
  s:add { name = "hinge", offset = { 0.5, 0, 0.05 } }
  part("hinge", { -0.5, 1.05, 0 }, { 0.98, 2.08, 0.04 }, "#b8452f")
  part("hinge", { -0.86, 1.02, 0 }, { 0.12, 0.025, 0.14 }, "#d9a935")

  for name, angle in pairs { shut = 0, open = 1.75 } do
    local swing = clip.new { name = name, loop = false }
    swing:track("hinge").interpolation = "cubic"
    swing:track("hinge"):add_rotation_key(0, quat())
    swing:track("hinge"):add_rotation_key(1.2, quat.axis_angle({ 0, 1, 0 }, angle))
    s:add_clip(swing)
  end
  return s
end

local function at_the_door()
  return door.state == "shut" and visitor.skeleton.position.z > -1.1
end

local function has_waved()
  return visitor.state == "wave" and visitor.phase > 0.5
end

local function is_open()
  return door.state == "open" and door.finished
end

function reset()
  door = player.new(make_door(), {
    start = "shut",
    transitions = { { to = "open", when = has_waved, fade = 0 } },
  })
  visitor = player.new(humanoid.new { name = "visitor", position = { 0, 0, -2.7 } }, {
    start = "walk",
    transitions = {
      { from = "walk", to = "wave", when = at_the_door, fade = 0.5, inertial = true },
      { from = "wave", to = "idle", fade = 0.5, inertial = true },
      { from = "idle", to = "walk", when = is_open, fade = 0.4, phase = 0.3 },
    },
  })
end

function compute()
  visitor:update()
  door:update()
end

function get_frame_state()
  return { visitor = visitor:get_frame_state(), door = door:get_frame_state() }
end

function set_frame_state(state)
  visitor:set_frame_state(state.visitor)
  door:set_frame_state(state.door)
end
