---@meta

---Trees of bones with a pose: a character, or a door on its hinge.
---@class skeleton
skeleton = {}

---A bone's name, or its index from 1.
---@alias Bone string|integer

---A clip, or the name or index of one in the skeleton's `clips`.
---@alias SkeletonClip Clip|string|integer

---One of the skeleton's meshes, or its name or index in `meshes`.
---@alias SkeletonMesh Mesh|string|integer

---@class SkeletonOptions
---@field name? string Its name in `engine.objects` and in the bake. Default `skeleton1`, `skeleton2`, ...
---@field file? string A glTF, GLB, VRM, FBX, COLLADA, BVH or OBJ file. Without one it starts empty.
---@field position? Vec3Like Where it stands, in metres. Default the origin.
---@field rotation? QuatLike How it is turned. Default not at all.
---@field scale? Vec3Like|number Its size, as a factor. Default 1.
---@field play? SkeletonClip|false A clip that poses it at `engine.time` before each `compute`. Default false.
---@field collide? boolean|"skin" Whether bodies meet capsules fitted to its bones, or its triangles. Default false.
---@field collide_except? string|string[] Shell patterns of the bones and meshes that nothing meets. Default none.
---@field tint? ColorLike A colour that multiplies its materials. Default white.
---@field bake? boolean False leaves it out of the bake. Default true.

---@class BoneOptions
---@field name? string Unique in the skeleton. Default `bone1`, `bone2`, ...
---@field parent? Bone The bone that it hangs from. Default none.
---@field offset? Vec3Like Its position at rest, in its parent's space. Default 0, 0, 0.
---@field rotation? QuatLike Its rotation at rest. Default none.
---@field scale? Vec3Like|number Its scale at rest. Default 1.
---@field mesh? Mesh|string A rigid part that follows it, in the bone's space: a mesh, or a model file.

---@class BonePose
---@field position? Vec3Like Default as it is.
---@field rotation? QuatLike Default as it is.
---@field scale? Vec3Like|number Default as it is.
---@field space? "local"|"world" That of the position and the rotation. Default "local", the parent's.

---@class AttachOptions
---@field position? Vec3Like An offset in metres along the bone's axes. Default 0, 0, 0.
---@field rotation? QuatLike A turn from the bone's orientation. Default none.

---@class LayerOptions
---@field mask? Bone|table<Bone, number> A bone with its subtree, or weights from 0 to 1 by bone. Default every bone.
---@field additive? boolean Whether the keys are differences to add. Default true for a clip made by `additive`.

---@class SkinOptions
---@field weights? table<Bone, number>[] For each vertex, its weights by bone. Default computed from distances.
---@field method? "linear"|"dual_quaternion" How bones are blended. Default "linear".

---@class CloneOptions
---@field name? string The copy's name. Default `skeleton1`, `skeleton2`, ...
---@field bake? boolean False leaves the copy out of the bake. Default as the original.

---@class SkeletonStats
---@field bones integer How many bones there are.
---@field refused integer Calls that raised an error, since the first frame.
---@field ik_refused integer Calls of `ik` that raised an error.
---@field ik_stretched integer Calls of `ik` whose target was out of reach.

---A tree of bones with a pose. `#` counts its bones.
---@class Skeleton
---@field name string Its name in `engine.objects` and in the bake.
---@field file string? The file that it was loaded from.
---@field bake boolean Whether it is baked.
---@field position vec3|Vec3Like Where it stands in the world. Not writable while it is attached.
---@field rotation quat|QuatLike How it is turned in the world. Not writable while it is attached.
---@field scale vec3|Vec3Like|number Its size, as a factor.
---@field play SkeletonClip|false The clip that poses it before each `compute`. Setting it also poses it at once.
---@field collide boolean|"skin" Whether bodies meet capsules fitted to its bones, or its triangles.
---@field collide_except string|string[] Shell patterns of the bones and meshes that nothing meets.
---@field tint ColorLike A colour that multiplies its materials. Copies still share their meshes.
---@field clips table<string|integer, Clip> Its clips in file order, which are found by name too.
---@field meshes table<string|integer, Mesh> Its meshes, which are found by name too. Editing one edits this skeleton.
---@operator len: integer
local Skeleton = {}

---Makes a skeleton: empty, or from `file`.
---@param options? SkeletonOptions
---@return Skeleton
function skeleton.new(options) end

---Makes a skeleton from a glTF, GLB, VRM, FBX, COLLADA, BVH or OBJ file. Every node is a bone.
---@param file string
---@param options? SkeletonOptions
---@return Skeleton
function skeleton.load(file, options) end

---The counts of all skeletons together.
---@return SkeletonStats
function skeleton.stats() end

---The names of its bones in order. A parent comes before its children.
---@return string[]
function Skeleton:bones() end

---The index of the bone of that name or index, or nil.
---@param name Bone
---@return integer?
function Skeleton:find(name) end

---The index of a bone's parent, or nil for a root.
---@param bone Bone
---@return integer?
function Skeleton:parent(bone) end

---Which bone is which part of a person, by VRM's roles in snake case: `hips`, `left_upper_leg`, ... For a skeleton
---that is not a person's, nil and the reason. Given a table, it first sets those roles; `false` clears one.
---@param roles? table<string, Bone|false>
---@return table<string, string>? bones
---@return string? reason
function Skeleton:human_bones(roles) end

---Adds a bone at rest, and returns its index.
---@param options? BoneOptions
---@return integer
function Skeleton:add(options) end

---Changes a bone's pose, in its parent's space or the world's. What is not given stays as it is.
---@param bone Bone
---@param pose BonePose|ClipPose
function Skeleton:set(bone, pose) end

---A bone's local pose, without the effect of spring bones.
---@param bone Bone
---@return vec3 position, quat rotation, vec3 scale
function Skeleton:get(bone) end

---A bone's local pose at rest.
---@param bone Bone
---@return vec3 position, quat rotation, vec3 scale
function Skeleton:get_rest(bone) end

---Returns every bone and morph weight to rest.
function Skeleton:rest() end

---A bone's position in the world.
---@param bone Bone
---@return vec3
function Skeleton:joint(bone) end

---A bone's rotation in the world.
---@param bone Bone
---@return quat
function Skeleton:orientation(bone) end

---The matrix from a bone's space to the world.
---@param bone Bone
---@return mat4
function Skeleton:transform(bone) end

---Makes it follow the position and rotation of another skeleton's bone, or of a rigid body, never its scale. A cycle is an error.
---@param other Skeleton
---@param bone Bone
---@param offset? AttachOptions
---@overload fun(self: Skeleton, body: Rigid, offset?: AttachOptions)
function Skeleton:attach(other, bone, offset) end

---Ends an attachment. It stays where it is.
function Skeleton:detach() end

---Adds a clip to `clips`, in the place of any of the same name, and returns its index.
---@param clip Clip
---@return integer
function Skeleton:add_clip(clip) end

---Sets the whole pose from a clip. Whatever has no keys takes its rest value.
---@param clip SkeletonClip
---@param time number In seconds; it loops or holds as the clip says.
function Skeleton:apply(clip, time) end

---Sets the whole pose to a blend of two clips, in translation, rotation and scale.
---@param a SkeletonClip
---@param time_a number
---@param b SkeletonClip
---@param time_b number
---@param weight number From 0, which is all `a`, to 1, which is all `b`; as far as -10 and 10, it goes past them.
function Skeleton:blend(a, time_a, b, time_b, weight) end

---Sets the whole pose to a blend of any number of clips. Weights count as shares of their sum.
---@param entries [SkeletonClip, number, number][] Each is `{clip, time, weight}`.
function Skeleton:mix(entries) end

---Blends a clip's keyed channels over the current pose, or adds them to it.
---@param clip SkeletonClip
---@param time number
---@param weight? number|LayerOptions From -10 to 10; outside 0 to 1 it exaggerates or reverses. Default 1. The options may stand here.
---@param options? LayerOptions
function Skeleton:layer(clip, time, weight, options) end

---Binds a mesh that fits the rest pose, or changes the weights or method of an entry of `meshes`.
---@param mesh SkeletonMesh
---@param options? SkinOptions
---@return Mesh bound Its entry in `meshes`.
function Skeleton:skin(mesh, options) end

---Takes a mesh off it, with its morph targets. Later meshes move down in `meshes`, and the bones stay.
---@param mesh SkeletonMesh
function Skeleton:remove_mesh(mesh) end

---Shows or hides a mesh. A hidden one stays in `meshes`, but is not in `bounds`, pictures, contact or exports.
---@param mesh SkeletonMesh
---@param shown? boolean Default true.
function Skeleton:show(mesh, shown) end

---Whether a mesh is shown.
---@param mesh SkeletonMesh
---@return boolean
function Skeleton:shown(mesh) end

---For each joint of a mesh's skin, the matrix from the mesh's space to the world, and the joint's bone.
---@param mesh SkeletonMesh
---@return mat4[] matrices, integer[] bones
function Skeleton:skin_matrices(mesh) end

---Sets the weight of the morph targets of that name in every mesh, or of one by its index. With no weight, reads it.
---@param name string|integer
---@param weight? number
---@return number?
function Skeleton:morph(name, weight) end

---The names of the morph targets of all its meshes, in the order of the `NAME/morphs` channel.
---@return string[]
function Skeleton:morphs() end

---A mesh's vertices in the world, morphed and skinned.
---@param mesh SkeletonMesh
---@return vec3[]
function Skeleton:vertices(mesh) end

---A copy of a mesh as it is posed, with its points and normals in world space.
---@param mesh SkeletonMesh
---@param into? Mesh A mesh with as many points, such as an earlier result, to overwrite and return. Default a new one.
---@return Mesh
function Skeleton:posed_mesh(mesh, into) end

---The corners of the box around its posed meshes, or around its joints where it has no mesh.
---@return vec3 low, vec3 high
function Skeleton:bounds() end

---A new skeleton with the same bones, pose, meshes, clips, springs, ragdoll and settings, but no garments.
---Edits to one do not reach the other.
---@param options? CloneOptions
---@return Skeleton
function Skeleton:clone(options) end

---Its counts.
---@return SkeletonStats
function Skeleton:stats() end

---Removes it from the scene. Whatever was attached to it stays where it was.
function Skeleton:free() end
