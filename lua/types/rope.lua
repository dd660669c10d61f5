---@meta

---Ropes and chains.
---@class rope
rope = {}

---A point's number, a range such as `"1..8"`, one of `"top"`, `"bottom"`, `"left"` and `"right"`, or a list of those.
---@alias BodyPoints integer|string|(integer|string)[]

---`{points, skeleton, bone}` with an optional offset, or `"POINTS -> SKELETON:BONE"`.
---@alias BodyAttachment string|(BodyPoints|Skeleton|Vec3Like)[]

---@class BodyOptions
---@field name? string Its name in the bake. Default `rope1`, `cloth1`, `blob1`, `jelly1`, ...
---@field bake? boolean Whether it is in the bake and its pictures. Default `true`.
---@field mass? number Of the whole body, in kg. It matters with `compliance`, and where it meets another body. Default 1.
---@field stiffness? number From 0 to 1, where 1 does not stretch. Default 1 for ropes and cloth, 0.5 for blobs and jelly.
---@field compliance? number Of each spring, in m/N, in place of `stiffness`. Default none.
---@field damping? number The rate at which velocity decays, per second. Default 0.1.
---@field drag? number How much the air moves it, per metre; 0 turns it off. Default 1 for cloth and garments, otherwise 0.
---@field friction? number Its coefficient of friction. Default 0.5; for a garment, 0.2.
---@field tear? number|false The strain that breaks a spring. Default `false`.
---@field color? ColorLike Its colour in pictures and exports. Default its mesh's, or the renderer's.
---@field contact? Contact What of it collides. Default the world's; for a garment, `"surface"`.
---@field layer? number Of two tangled bodies, the higher ends outside. Default 0.
---@field ignore? string|string[] Shell patterns of the names of objects that it passes through. Default none.

---@class BodyHoldOptions: BodyOptions
---@field pin? BodyPoints Points held where they start. Default none.
---@field attach? BodyAttachment[]|string Points that follow bones. Default none.
---@field masses? (string|(BodyPoints|number)[])[]|string Points with masses of their own: each is `{points, kg}` or `"POINTS -> KG"`. Default none.
---@field tie? (string|any[])[]|string Its ties: each is the arguments of `tie` in a list, or `"POINTS -> BODY:WHERE"`. Default none.

---@class TieOptions
---@field length? number How far apart it keeps its ends, in metres. Default 0.
---@field stiffness? number From 0 to 1, where 1 does not stretch. Default 1.

---@class RopeOptions: BodyHoldOptions
---@field from? Vec3Like Where its first point starts. Default `{0, 1, 0}`.
---@field to? Vec3Like Where its last point starts. Default `length`, or 1 m, along +X from `from`.
---@field points? Vec3Like[] Places that it starts along, in place of `from`, `to` and `length`. Without `links` they are its points. Default none.
---@field links? integer How many links; it has one more point. Default 20.
---@field length? number In metres. More than the distance gives slack. Default the distance.
---@field bend? number Stiffness against curving, from 0 to 1. Default 0.
---@field bend_rigidity? number EI, in N m^2. It makes the rope a rod, which rests in its starting shape. Default 0, or 1.3 `twist_rigidity`.
---@field twist_rigidity? number GJ, in N m^2, which likewise makes it a rod. Default `bend_rigidity` / 1.3.
---@field viscosity? number The internal damping of a rod, in seconds. Default 0.
---@field clamp? BodyPoints Points of a rod held where they start, and as they are turned. Default none.
---@field radius? number In metres, against colliders and in pictures. Default 0.01.
---@field self_collide? boolean Whether it keeps from passing through itself. Default `false`.

---@class BodyStats
---@field points integer How many points.
---@field springs integer How many structural and shear springs are whole and have any stiffness.
---@field stretch number Of the worst structural spring: its length over its rest length, less 1.
---@field area_error number How far the worst blob's area is from its rest, as a fraction.
---@field volume_error number How far the worst closed jelly's volume is from its rest, as a fraction.
---@field crossings integer With surface contact, how many edges pass through a face, its own or of what it meets.
---@field torn integer How many structural springs have torn.
---@field drawn integer The strokes drawn of it since the last `view` began.
---@field shed integer The strokes that `draw.budget` left out of those.
---@field refused integer Calls that raised an error, since the first frame.

---A rope, a cloth, a garment, a blob or a jelly. Its options are fields, and those that do not fix its shape are writable.
---`#b` is its number of points.
---@class Body: BodyOptions
---@field bend number Of a rope or a cloth: stiffness against curving, from 0 to 1.
---@field bend_rigidity number Of a rod: EI, in N m^2. It is 0 for any other rope.
---@field twist_rigidity number Of a rod: GJ, in N m^2.
---@field viscosity number Of a rod or a solid jelly: its internal damping, in seconds.
---@field solid boolean Of a jelly: whether it is filled.
---@field shear number Of a grid: the stiffness of its diagonals, from 0 to 1.
---@field pressure number Of a blob or a jelly: how firmly it keeps its area or volume, from 0 to 1.
---@field radius number Of a rope, or of a blob as it was made, in metres.
---@field margin number Of any but a rope: how far its points keep from colliders, in metres.
---@field self_collide boolean Of a cloth or a rope: whether it keeps from passing through itself.
---@field thickness number Of a cloth: how far its points keep from one another with `self_collide`, in metres.
---@field links integer Of a rope: how many links.
---@field length number Of a rope: its length at rest, in metres.
---@field columns integer Of a grid: how many points across.
---@field rows integer Of a grid: how many points down.
---@field cell number Of a grid: the distance between points, in metres.
local Body = {}

---Where a point is, in the world.
---@param i integer
---@return vec3
function Body:point(i) end

---Where every point is, in the world.
---@return vec3[]
function Body:points() end

---A point's velocity, in m/s.
---@param i integer
---@return vec3
function Body:velocity(i) end

---The rotation of a rod's point in the world, with Y along the rod.
---@param i integer
---@return quat
function Body:orientation(i) end

---The number of a grid's point.
---@param column integer
---@param row integer
---@return integer
function Body:index(column, row) end

---Gives the one spring between two points a stiffness of its own, from 0 to 1.
---@param i integer
---@param j integer
---@param stiffness number
function Body:set_stiffness(i, j, stiffness) end

---Holds a point. It travels to `position` over the next step; without one it is held where it is.
---On a rod, `rotation` clamps it: its orientation turns to that, the shorter way.
---@param i integer
---@param position? Vec3Like
---@param rotation? QuatLike
function Body:pin(i, position, rotation) end

---Makes a point follow a bone, at `offset` metres along the bone's axes; without one, from where it is.
---It clamps a rod.
---@param i integer
---@param s Skeleton
---@param bone string|integer
---@param offset? Vec3Like
function Body:attach(i, s, bone, offset) end

---Lets go of a pinned or attached point, which keeps its velocity.
---@param i integer
function Body:unpin(i) end

---Gives each of those points a mass, in kg.
---@param points BodyPoints
---@param kg number
function Body:set_mass(points, kg) end

---Joins points, pulling both ways, to as many points of a body, which may be this one; or to offsets on a rigid body.
---@param points BodyPoints
---@param other Body|Rigid
---@param where? BodyPoints|Vec3Like|Vec3Like[] On a rigid body: one offset or one for each point, and by default where each is.
---@param options? TieOptions
function Body:tie(points, other, where, options) end

---Ends the ties at those points, whichever body made them.
---@param points BodyPoints
function Body:untie(points) end

---The pull in a rope's link, which joins points `i` and `i + 1`, in newtons: its mean over the last step.
---@param i integer
---@return number
function Body:tension(i) end

---Adds to the velocity of every point that is not held.
---@param velocity Vec3Like
function Body:push(velocity) end

---Moves it and its pins by `offset`, adding no velocity.
---@param offset Vec3Like
function Body:teleport(offset) end

---Its counts and errors.
---@return BodyStats
function Body:stats() end

---Where it is crossed, with surface contact, and where it is stretched by half, in the world.
---@return vec3[] crossings
---@return vec3[] stretched
function Body:faults() end

---Takes it out of the world.
function Body:free() end

---Makes a rope. One with slack starts as it would hang.
---@param options? RopeOptions
---@return Body
function rope.new(options) end

---The counts of all ropes, and the worst of their errors.
---@return BodyStats
function rope.stats() end
