-- Paints, UVs and subdivision, and a skeleton's meshes.
local humanoid = require "anim.humanoid"
local support = require "support"
local test = require "anim.test"
local equal, near = test.equal, test.near

test.case("UVs, paints and subdivision", function()
  local uvs = { { 0, 0 }, { 1, 0 }, { 0, 1 } }
  local m = mesh.new { positions = { { 0, 0, 0 }, { 2, 0, 0 }, { 0, 2, 0 } }, triangles = { { 1, 2, 3 } }, uvs = uvs }
  equal(m:uvs(), uvs)
  equal(mesh.grid({ columns = 2, rows = 2 }):uvs()[4], { 1, 1 })
  m:paint("flat", 0.5):paint("listed", { 1, 2, 3 }):paint("copied", "listed")
  m:paint("worked", function(position, index)
    return position.x + index
  end)
  equal({ m:painted "flat", m:painted "copied", m:painted "worked" }, { { 0.5, 0.5, 0.5 }, { 1, 2, 3 }, { 1, 4, 3 } })
  equal({ #m:subdivide(), #m:subdivide(2):triangles(), #m:subdivide(1):painted "flat" }, { 6, 16, 6 })
end)

test.case("the order of a file's points", function()
  equal(mesh.load("scene/tray.obj", { order = "file" }):point(1), { -1, 0, -1 })
  equal(mesh.load({ file = "scene/tray.obj", order = "faces" }):point(1), { -1, 0, 1 })
end)

test.case("showing, removing and tinting", function()
  local s = humanoid.new { collide = "skin" }
  support.write(s, { tint = { 1, 0.5, 0.25 }, collide_except = { "Head" } })
  local shoes = s.meshes[5]
  near(s:bounds().y, 0, 0.01)
  s:show(shoes, false)
  assert(not s:shown(shoes) and #s:vertices(shoes) > 0 and s:bounds().y > 0.02)
  s:remove_mesh(shoes)
  equal(#s.meshes, 4)
  local _, _, _, object = world.raycast({ 0, 1.2, 2 }, { 0, 0, -1 }, { characters = true, object = true })
  equal(object, s)
end)
