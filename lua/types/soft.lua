---@meta

---Cloth, garments, blobs and jelly.
---@class soft
soft = {}

---@class FabricNumbers
---@field density number In kg/m^2.
---@field stretch number In N/m.
---@field bend number In N m.

---@alias Fabric "silk"|"cotton"|"jersey"|"wool"|"denim"|"leather"|FabricNumbers|number[]

---@class SheetOptions: BodyHoldOptions
---@field fabric? Fabric|false In place of `stiffness`, `shear`, `bend` and `mass`. Default none; for a garment, cotton.
---@field bend? number Stiffness against curving, from 0 to 1; 0 leaves it out. Default 0.1.
---@field self_collide? boolean Whether it keeps from passing through itself. Default `false`; for a garment, `true`.
---@field thickness? number How far it keeps from itself and from other surfaces, in metres. Default its mean spring; with surface contact, at most 0.004.
---@field margin? number How far it keeps from colliders, in metres. Default 0.005.
---@field subdivide? integer How many times each triangle of its mesh is cut into four. Default 0.
---@field spacing? number Simulates its mesh on a stand-in with edges of about this many metres. Default none.

---@class GarmentOptions: SheetOptions
---@field skeleton Skeleton|string The wearer. Required.
---@field mesh Mesh|string One of the skeleton's, which it then replaces; or another that fits the rest pose. Required.
---@field freedom? number|number[]|string|fun(position: vec3, i: integer): number How many metres each point may stray from where skinning puts it. Default none at the waistband or collar, and more the looser it hangs.

---@class ClothOptions: SheetOptions
---@field origin? Vec3Like Where its first point starts, or how far its mesh is moved. Default `{0, 0, 0}`.
---@field columns? integer How many points across. Default 16.
---@field rows? integer How many points down. Default 16.
---@field cell? number The distance between points, in metres. Default 0.05.
---@field across? Vec3Like The direction of a row. Default `{1, 0, 0}`.
---@field down? Vec3Like The direction of a column. Default `{0, -1, 0}`.
---@field mesh? Mesh|string Any triangle mesh, or the path of one, in place of the grid. Default none.
---@field shear? number The stiffness of a grid's diagonals, from 0 to 1; 0 leaves them out. Default 0.5.

---@class BlobOptions: BodyHoldOptions
---@field center? Vec3Like Where its centre starts. Default `{0, 1, 0}`.
---@field points? integer How many points on its rim. Default 32.
---@field radius? number In metres. Default 0.5.
---@field pressure? number How firmly it keeps its area, from 0 to 1. Default 1.
---@field margin? number How far its points keep from colliders, in metres. Default 0.

---@class JellyOptions: BodyHoldOptions
---@field mesh Mesh|string Its shape: a mesh, or the path of one. Required.
---@field position? Vec3Like How far its mesh is moved. Default `{0, 0, 0}`.
---@field solid? boolean Whether it is filled, so that any closed shape stands. Its `stiffness` then goes by its size and shape. Default `false`.
---@field viscosity? number The internal damping of a solid, in seconds. Default by its size and `stiffness`.
---@field pressure? number How firmly a closed one keeps its volume, from 0 to 1. Default 1.
---@field margin? number How far its points keep from colliders, in metres. Default 0.

---Makes a cloth: a grid of points, row by row from `origin`, or one point for each vertex of a mesh.
---@param options? ClothOptions
---@return Body
function soft.cloth(options) end

---Makes cloth that a character wears, with surface contact against its skin, itself and other garments.
---@param options GarmentOptions
---@return Body
function soft.garment(options) end

---Makes a ring in the XY plane that keeps its area.
---@param options? BlobOptions
---@return Body
function soft.blob(options) end

---Makes a jelly from any mesh, held up by a hidden centre, or filled with `solid`. A closed one keeps its volume.
---@param options JellyOptions
---@return Body
function soft.jelly(options) end

---The counts of all cloth, garments, blobs and jelly, and the worst of their errors.
---@return BodyStats
function soft.stats() end
