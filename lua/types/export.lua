---@meta
-- Files for other programs. See docs/exports.md.

---@class ExportContentOptions
---@field keys? "sampled"|"own" "own" writes a clip's keys and interpolation as they are; a bake has none. Default "sampled".
---@field root_motion? "none"|"root"|"hips" Keys the travel on a root bone, added if there is none, or on the hips. Default "none".
---@field meshes? boolean False writes the animation alone. Default true.
---@field cloth? "bones" Writes cloth, ropes, jelly and garments as skins on fitted bones. Default: as the format usually has them.
---@field bones? integer The most bones that are fitted to one body, up to 1024. Default 64, or from 32 for a body of under 384 vertices.

---@class ExportOptions: ExportContentOptions
---@field frames? string|integer|integer[] Only these frames: "A:B", one frame, or {A, B}. Default all.
---@field objects? string Only the objects that match these names or patterns, parted by commas. Default all.
---@field name? string The animation's name. Default the scene's.
---@field loop? boolean Closes a cycle, by ending with the first frame again. Default false.
---@field morphs? integer The most morph targets for one mesh, up to 4096. Default 64.
---@field patches? integer The most meshes that a cloth, soft body or mesh is cut into, to stay within 1% of its size; up to 1024. Default 64, or 1 where `morphs` is under 64.

---@class Bake
local Bake = {}

---Writes it for other programs, by the file's extension: .glb, .gltf, .fbx, .usda, .usdz, .bvh, .pc2, .obj or .npz.
---@param file string
---@param options? ExportOptions
function Bake:export(file, options) end

---@class SkeletonExportOptions: ExportContentOptions
---@field clips? Clip|string|integer|(Clip|string|integer)[] The clips to write; only glTF, FBX and USD hold several. Default all its own.
---@field fps? number The clips are sampled at least this many times a second. Default the scene's.

---@class Skeleton
local Skeleton = {}

---Writes it with its meshes and those clips, each under its name, in any format that a bake exports to.
---@param file string
---@param options? SkeletonExportOptions
function Skeleton:export(file, options) end
