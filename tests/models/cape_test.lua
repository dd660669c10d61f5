local test = require "anim.test"

local MODELS = assert(os.getenv "SHARED", "set SHARED to the absolute path of the shared files") .. "/models/"

local function depth_in(capsule, point)
  local axis = capsule.to - capsule.from
  local along = math.max(0, math.min((point - capsule.from):dot(axis) / math.max(axis:dot(axis), 1e-20), 1))
  return capsule.radius - point:distance(capsule.from + axis * along)
end

local function deepest(figure, points, first)
  local most = -math.huge
  for _, capsule in ipairs(figure:capsules()) do
    for i = first, #points do
      most = math.max(most, depth_in(capsule, points[i]))
    end
  end
  return most
end

-- Running on the spot lets the cape fall among the legs and arms; running round a ring makes it fly.
for _, speed in ipairs { 0, 4 } do
  test.case(("a cape stays out of a character that runs at %d m/s for 10 s"):format(speed), function()
    local SIDE, RING = 16, 3
    local player, cape
    engine.go(function()
      local angle = speed * engine.time ^ 2 / (engine.time + 0.5) / RING
      player.rotation = quat.axis_angle({ 0, 1, 0 }, angle)
      player.position = { RING * (1 - math.cos(angle)), 0, RING * math.sin(angle) }
    end, function()
      world.floor = 0
      player = skeleton.load(MODELS .. "player.glb", { play = "run", collide = true })
      local behind = world.raycast(player:joint "neck" - vec3(0, 0.1, 2), { 0, 0, 1 }, { characters = true })
      cape = soft.cloth {
        origin = behind - vec3(0.3, 0, 0.02),
        columns = SIDE,
        rows = 2 * SIDE,
        cell = 0.04,
        down = { 0, -1, -0.7 },
      }
      for i = 1, SIDE do
        cape:attach(i, player, "chest")
      end
    end)
    engine.seek(0)
    local worst, touching = -math.huge, 0
    for _ = 1, 10 * engine.fps do
      engine.step()
      local depth = deepest(player, cape:points(), SIDE + 1)
      worst, touching = math.max(worst, depth), touching + (depth > -0.006 and 1 or 0)
    end
    print(("deepest %.2f mm; touching on %d frames"):format(1000 * worst, touching))
    test.near(math.max(worst, 0), 0, 0.005)
    test.equal(touching > 30, true)
  end)
end

test.case("a cape whose pins are buried in the shoulders comes to rest", function()
  local player = skeleton.load(MODELS .. "player.glb", { collide = true })
  local origin = player:joint "neck" - vec3(0.3, 0.12, 0.1)
  local cape = soft.cloth { origin = origin, columns = 16, rows = 24, cell = 0.04, down = { 0, -0.3, -1 }, damping = 3 }
  for i = 1, 16 do
    cape:attach(i, player, "chest")
  end
  test.equal(deepest(player, table.move(cape:points(), 1, 16, 1, {}), 1) > 0.05, true)
  world.step(4)
  for i = 1, #cape do
    test.near(cape:velocity(i):length(), 0, 0.01)
  end
  local points = cape:points()
  test.near(math.max(deepest(player, points, 16 + 1), 0), 0, 0.005)
  -- A spring from a pin must reach the surface. Those below it have no such cause to stretch.
  for i = 1, #cape - 16 do
    local buried = i <= 16 and deepest(player, { points[i] }, 1) or 0
    test.near(math.max(points[i]:distance(points[i + 16]) - math.max(0.04, buried + 0.01), 0), 0, 0.05 * 0.04)
  end
end)

-- The arms sweep it into the creases between their capsules and the chest's.
for _, bone in ipairs { "chest", "neck", "hip" } do
  test.case(("a cape that starts inside a runner's %s stays out of every capsule"):format(bone), function()
    local player = skeleton.load(MODELS .. "player.glb", { play = "run", collide = true })
    local cape = soft.cloth { origin = player:joint(bone) - vec3(0.275, 0, 0.15), columns = 12, rows = 16 }
    for i = 1, 12 do
      cape:attach(i, player, bone)
    end
    engine.seek(0)
    for _ = 1, 2 * engine.fps do
      engine.step()
      test.near(math.max(deepest(player, cape:points(), 12 + 1), 0), 0, 0.005)
    end
  end)
end

test.case("capsules lie close to the skin of real characters", function()
  for _, file in ipairs { "player.glb", "fox.glb", "cesium_man.glb", "robot.glb", "kenney.fbx", "cowboy.dae" } do
    local figure = skeleton.load(MODELS .. file, { collide = true, scale = 0.7, rotation = quat.euler(1, 2, 3) })
    local low, high = figure:bounds()
    local capsules, size, count, near = figure:capsules(), low:distance(high), 0, 0
    for _, part in ipairs(figure.meshes) do
      for _, vertex in ipairs(figure:vertices(part)) do
        local depth = -math.huge
        for _, capsule in ipairs(capsules) do
          depth = math.max(depth, depth_in(capsule, vertex))
        end
        count, near = count + 1, near + (math.abs(depth) < 0.03 * size and 1 or 0)
      end
    end
    print(("%s: %d capsules, %.0f%% of vertices within 3%% of its size"):format(file, #capsules, 100 * near / count))
    test.near(near / count, 1, 0.25)
  end
end)

test.case("a leash on a fox's neck and springs in its tail are calm when it stands", function()
  local fox = skeleton.load(MODELS .. "fox.glb", { scale = 0.01, collide = true })
  local neck, tip = fox:joint "b_Neck_04", fox:joint "b_Tail03_014"
  fox:springs { root = "b_Tail01_012", gravity = 0 }
  -- Held from above or behind, it starts by hanging through the body.
  for _, hand in ipairs { { 0.5, 1, 0.5 }, { 0, 1, 0.8 }, { 0, 1.2, 0 }, { 0, 1, -0.4 } } do
    local leash = rope.new { from = hand, to = neck, links = 24, length = 1, pin = { 1 }, damping = 3 }
    leash:attach(25, fox, "b_Neck_04")
    world.step(4)
    for i = 1, #leash do
      test.near(leash:velocity(i):length(), 0, 0.01)
    end
    test.near(leash:stats().stretch, 0, 0.01)
    leash:free()
  end
  test.near(fox:joint "b_Tail03_014", tip, 1e-3)
end)
