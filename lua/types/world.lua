---@meta

---@alias Contact "points"|"surface"

---What all bodies share. Its fields start as the scene's `[world]` section has them.
---@class world
---@field gravity vec3 Acceleration, in m/s^2. Default `{0, -9.81, 0}`.
---@field floor number|false The floor's height, or `false` for none. Default `false`.
---@field friction number The floor's coefficient of friction. Default 0.5.
---@field wind vec3 The air's velocity, in m/s. Default `{0, 0, 0}`.
---@field iterations integer Substeps of the solver in 1/60 s. Default 20.
---@field contact Contact What of a body collides, where it does not say. Default `"points"`.
---@field warmup number Seconds simulated before the first frame, with its pose held. Default 0.
world = {}

---@alias ColliderShape "plane"|"sphere"|"capsule"|"box"|"heightfield"|"mesh"

---@class ColliderOptions
---@field shape ColliderShape Which shape it has. Required.
---@field name? string Its name in the bake. Default `collider1`, `collider2`, ...
---@field bake? boolean Whether it is in the bake and its pictures. Default `true`.
---@field position? Vec3Like In the world, or in metres along its bone's axes. Default `{0, 0, 0}`.
---@field rotation? QuatLike In the world, or from its bone's axes. Default none.
---@field friction? number Its coefficient of friction. Default 0.5.
---@field color? ColorLike Its colour in pictures. Default the renderer's.
---@field skeleton? Skeleton|string The skeleton that carries it. Default none.
---@field bone? string|integer The bone that carries it: one of `skeleton`, or `"SKELETON:BONE"`. Default none.
---@field normal? Vec3Like The way that a plane faces, before `rotation`. Default `{0, 1, 0}`.
---@field radius? number Of a sphere or a capsule, in metres. Default 0.5.
---@field length? number Of a capsule, along Y and without its caps, in metres. Default 1.
---@field size? Vec3Like|number The sides of a box, in metres. Default 1.
---@field mesh? Mesh|string Of a mesh: any triangles. A named mesh is followed as it deforms. Required for one.
---@field heights? number[] Of a heightfield, row by row: +X, then +Z. Required for one.
---@field columns? integer A heightfield's samples along X. Required for one.
---@field rows? integer A heightfield's samples along Z. Required for one.
---@field cell? number Metres between a heightfield's samples. Default 1.

---A solid shape that bodies meet. Its options are fields. When they change, it travels there over the next step.
---@class Collider: ColliderOptions
---@field position vec3 In the world, or in metres along its bone's axes. Writable.
---@field rotation quat In the world, or from its bone's axes. Writable.
local Collider = {}

---Sets its position, and its rotation if one is given, so that it jumps there and pushes nothing on the way.
---@param position Vec3Like
---@param rotation? QuatLike
function Collider:teleport(position, rotation) end

---Takes it out of the world.
function Collider:free() end

---Makes a collider.
---@param options ColliderOptions
---@return Collider
function world.collider(options) end

---@class RaycastOptions
---@field distance? number How far the ray goes, in metres. Default no limit.
---@field characters? boolean Whether skins, fitted capsules, ragdolls and colliders on bones count. Default `false`.
---@field object? boolean Whether it also returns what it hit. Default `false`.

---Where a ray first enters a collider, a rigid body or the floor; `nil` where it meets none.
---@param origin Vec3Like
---@param direction Vec3Like Of any length but none.
---@param options? RaycastOptions
---@return vec3? point
---@return vec3? normal
---@return number? distance
---@return Object? object With `object`; nil for the floor.
function world.raycast(origin, direction, options) end

---In `compute`, advances the world now instead of afterwards. Outside a step, advances it by `seconds`.
---@param seconds? number Only outside a step. Default one step's time.
function world.step(seconds) end

---Frees every soft and rigid body, joint and collider, and restores the scene's settings.
function world.reset() end
