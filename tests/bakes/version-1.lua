-- What version-1.bake was made from, over frames 0 to 19, before its private records were emptied.
-- That file stands for the bakes that users keep: it is never made again.
local arm, line

function reset()
  arm = skeleton.new { name = "arm", position = { 0, 1, 0 }, rotation = quat.axis_angle({ 0, 1, 0 }, 0.5), scale = 2 }
  arm:add { name = "upper" }
  arm:add { name = "lower", parent = "upper", offset = { 0, 0.25, 0 }, mesh = mesh.box { size = { 0.1, 0.1, 0.1 } } }
  arm:skin(mesh.grid { columns = 2, rows = 3, cell = 0.1 })
  local sword = skeleton.new { name = "sword" }
  sword:add { name = "grip" }
  sword:attach(arm, "lower")
  mesh.box { name = "crate", size = { 1, 1, 1 }, color = "#ff8000" }
  line = rope.new { name = "line", from = { 0, 2, 0 }, to = { 1, 2, 0 }, links = 4, pin = { 1 } }
  soft.cloth { name = "sheet", columns = 3, rows = 3, cell = 0.25, pin = { 1, 3 }, tear = 0.05 }
  soft.blob { name = "drop", center = { 2, 1, 0 }, points = 6, radius = 0.25 }
  soft.jelly { name = "cube", mesh = mesh.box { size = { 0.5, 0.5, 0.5 } }, position = { -2, 1, 0 } }
  world.collider { name = "ball", shape = "sphere", radius = 0.25, position = { 4, 0, 0 } }
  world.floor = -1
end

function compute()
  arm:set("lower", { rotation = quat.axis_angle({ 0, 0, 1 }, engine.time) })
  line:pin(1, { engine.frame / 16, 2, 0 })
  if engine.frame == 17 then
    engine.objects.sheet:pin(3, { 3, 0, 0 })
  end
  engine.record("squares", { engine.frame ^ 2, 0.1 })
end

function view()
  for _, name in ipairs { "arm", "crate", "line", "sheet", "drop", "cube" } do
    engine.objects[name]:draw()
  end
  mesh.box({ size = { 0.25, 0.25, 0.25 } }):draw()
  draw.camera { position = { 0, 2, 8 }, target = { 0, 1, 0 } }
  draw.line({ 0, 0, 0 }, { 0, 1, 0 })
  draw.polyline { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 1, 0 } }
  draw.point { 1, 1, 0 }
  draw.text({ 0, 3, 0 }, "frame " .. engine.frame)
end

function get_frame_data()
  return { frame = engine.frame, place = vec3(1, 2, 3), "text", true, 0.5 }
end
