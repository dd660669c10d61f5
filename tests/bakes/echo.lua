-- Records its parameters, for the tests of bake.run.
rope.new { name = "line", from = { 0, 2, 0 }, to = { 1, 2, 0 }, links = 2, pin = { 1 } }

function compute()
  engine.record("speed", (params.speed or 1) * engine.frame)
  engine.record("place", params.place and vec3(table.unpack(params.place)) or vec3(0, 0, 0))
  engine.record("turn", quat(0, 1, 0, 0))
  engine.record("text", { string.byte(params.text or "", 1, -1) })
  engine.record("gravity", world.gravity)
  if engine.frame >= 2 then
    engine.record("late", 1)
  end
end
