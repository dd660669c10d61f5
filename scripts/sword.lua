-- A sword in a hand. It is a skeleton of its own, attached to a bone, and it goes wherever a keyed cut takes the arm.
local humanoid = require "anim.humanoid"

local TRAIL = 6 -- frames

-- The time; the turn of the chest; how far the arm is raised and the elbow bent; how far the wrist tips the blade.
local KEYS = {
  { 0, 0, 0.5, 0.9, 0.2 },
  { 0.4, 0, 0.5, 0.9, 0.2 },
  { 1, -0.5, 2.4, 1.1, 0 },
  { 1.3, 0.45, 0.7, 0.15, 0.8 },
  { 1.7, 0.5, 0.6, 0.2, 0.75 },
  { 2.4, 0, 0.5, 0.9, 0.2 },
}

local hero, sword, cut, trail

local function make_cut()
  local result = clip.new { name = "cut" }
  for _, key in ipairs(KEYS) do
    local time, turn, raise, bend, wrist = table.unpack(key)
    result:track("Spine1"):add_rotation_key(time, quat.euler(0.3 * turn, turn, 0))
    result:track("Neck"):add_rotation_key(time, quat.euler(0, -0.8 * turn, 0))
    result:track("RightArm"):add_rotation_key(time, quat.euler(-raise, 0, 1.3, "zyx"))
    result:track("RightForeArm"):add_rotation_key(time, quat.euler(0, bend, 0))
    result:track("RightHand"):add_rotation_key(time, quat.euler(0, -wrist, 0))
  end
  for _, track in ipairs(result.tracks) do
    track.interpolation = "cubic"
  end
  return result
end

function reset()
  hero, cut, trail = humanoid.new { name = "hero", play = "idle", colors = { shirt = "#3f9c6b" } }, make_cut(), {}
  sword = skeleton.new { name = "sword" }
  sword:add { name = "grip", mesh = mesh.capsule { radius = 0.016, length = 0.16, color = "#5a3820" } }
  sword:add {
    parent = "grip",
    offset = { 0, 0.1, 0 },
    mesh = mesh.box { size = { 0.2, 0.025, 0.03 }, color = "#d9a935" },
  }
  sword:add {
    parent = "grip",
    offset = { 0, 0.5, 0 },
    mesh = mesh.box { size = { 0.05, 0.8, 0.008 }, color = "#dfe6ee" },
  }
  sword:add { name = "point", parent = "grip", offset = { 0, 0.9, 0 } }
  sword:attach(hero, "RightHand", { position = { -0.09, -0.02, 0 }, rotation = quat.euler(math.pi / 2, 0, 0) })
end

function compute()
  hero:layer(cut, engine.time)
  table.insert(trail, sword:joint "point")
  if #trail > TRAIL then
    table.remove(trail, 1)
  end
end

function view()
  draw.polyline(trail, { color = "#ffe9a8", width = 2 })
end

function get_frame_state()
  return trail
end

function set_frame_state(state)
  trail = state
end
