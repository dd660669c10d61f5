-- A character built in code: 1.8 m tall, facing +Z, with clips to stand, wave, walk, run, turn, start and stop.
local body = require "anim.internal.humanoid_body"
local check = require "anim.internal.check"
local clips = require "anim.internal.humanoid_clips"

---@class HumanoidColors
---@field skin? ColorLike Default "#e3a982".
---@field hair? ColorLike Of the eyes too. Default "#43291c".
---@field shirt? ColorLike Default "#2f8fd6".
---@field trousers? ColorLike Default "#323c58".
---@field shoes? ColorLike Default "#f1ece0".

---@class HumanoidOptions
---@field name? string Its name in `engine.objects` and in the bake. Default `skeleton1`, `skeleton2`, ...
---@field position? Vec3Like Where it stands, in metres. Default the origin.
---@field rotation? QuatLike How it is turned. Default facing +Z.
---@field scale? Vec3Like|number Its size, as a factor. Default 1.
---@field play? SkeletonClip|false "idle", "walk", "run", "wave" or another clip. Default false, which leaves it in a T.
---@field collide? boolean|"skin" Whether bodies meet capsules fitted to its bones, or its triangles. Default false.
---@field bake? boolean False leaves it out of the bake. Default true.
---@field colors? HumanoidColors The colour of each part.

local COLORS = { skin = "#e3a982", hair = "#43291c", shirt = "#2f8fd6", trousers = "#323c58", shoes = "#f1ece0" }
local DEFAULTS = {
  name = false,
  position = vec3(0),
  rotation = quat(),
  scale = 1,
  play = false,
  collide = false,
  bake = true,
  colors = {},
}

local function build(s, options, colors)
  for _, bone in ipairs(body.bones) do
    s:add(bone)
  end
  for _, part in ipairs(body.PARTS) do
    local surface = body.surfaces[part]
    local shape =
      mesh.new { positions = surface.positions, triangles = surface.triangles, color = colors[part], smooth = true }
    s:skin(shape, { weights = surface.weights })
  end
  for _, original in ipairs(clips) do
    s:add_clip(original:clone())
  end
  s.position, s.rotation, s.scale = options.position, options.rotation, options.scale
  s.play, s.collide = options.play, options.collide
end

---@class anim.humanoid
local humanoid = {}

---Makes the character. It is an ordinary skeleton, with five meshes and ten clips.
---@param options? HumanoidOptions
---@return Skeleton
function humanoid.new(options)
  local given = check.options(options, "humanoid.new", DEFAULTS)
  local colors = check.options(given.colors, "colors", COLORS)
  local s = check.call(skeleton.new, { name = given.name or nil, bake = given.bake })
  local built, problem = pcall(build, s, given, colors)
  if not built then
    s:free()
    check.pass_on(problem)
  end
  return s
end

return check.strict(humanoid, "anim.humanoid")
