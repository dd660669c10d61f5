local feet = require "anim.feet"
local player = require "anim.player"
local test = require "anim.test"

local MODELS = assert(os.getenv "SHARED", "set SHARED to the absolute path of the shared files") .. "/models/"

local GROUNDS = {
  slope = function(x, z)
    return 0.25 * z + 0.1 * x
  end,
  steps = function(_, z)
    return 0.12 * math.floor(z / 0.7)
  end,
}

-- Its clips have no travel, and their feet neither keep one speed nor quite touch the floor. Its heels are partly
-- skinned to the shins, so the sole is taken at rest and carried by the foot's bone.
for gait, speed in pairs { walk = 2, run = 2.5 } do
  for name, ground in pairs(GROUNDS) do
    test.case(("the robot's %s is planted on %s"):format(gait, name), function()
      local s = skeleton.load(MODELS .. "player.glb")
      local shoe = {}
      for _, vertex in ipairs(s:vertices(1)) do
        shoe[#shoe + 1] = vertex.x < 0 and vertex.y < 0.001 and s:transform("l-foot"):inverse() * vertex or nil
      end
      s.clips[gait].velocity = { 0, 0, speed }
      local motion, footwork = player.new(s, { start = gait }), feet.new(s, { ground = ground, contact = 0.03 })
      local planted, gap, slide, last = 0, 0, 0, nil
      engine.go(function()
        motion:update()
        footwork:update()
        local vertices = footwork:is_planted "l-foot" and {}
        local lowest, stillest = math.huge, math.huge
        for i, point in ipairs(vertices and shoe or {}) do
          vertices[i] = s:transform "l-foot" * point
          lowest = math.min(lowest, vertices[i].y - ground(vertices[i].x, vertices[i].z))
          stillest = math.min(stillest, vertices[i]:distance((last or vertices)[i]))
        end
        if vertices then
          planted, gap, slide = planted + 1, math.max(gap, math.abs(lowest)), math.max(slide, stillest)
        end
        last = vertices
      end)
      engine.run(300)
      print(("planted on %d frames; gap %.1f mm; slide %.1f mm a frame"):format(planted, 1000 * gap, 1000 * slide))
      test.equal(planted > (gait == "walk" and 85 or 30), true)
      test.near({ gap, slide }, { 0, 0 }, 0.005)
    end)
  end
end
