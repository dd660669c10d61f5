---@meta

---Cloth, blobs and jelly.
---@class soft
soft = {}

---@class ClothOptions: BodyHoldOptions
---@field origin? Vec3Like Where its first point starts, or how far its mesh is moved. Default `{0, 0, 0}`.
---@field columns? integer How many points across. Default 16.
---@field rows? integer How many points down. Default 16.
---@field cell? number The distance between points, in metres. Default 0.05.
---@field across? Vec3Like The direction of a row. Default `{1, 0, 0}`.
---@field down? Vec3Like The direction of a column. Default `{0, -1, 0}`.
---@field mesh? Mesh|string Any triangle mesh, or the path of one, in place of the grid. Default none.
---@field shear? number The stiffness of a grid's diagonals, from 0 to 1; 0 leaves them out. Default 0.5.
---@field bend? number Stiffness against curving, from 0 to 1; 0 leaves it out. Default 0.1.
---@field self_collide? boolean Whether it keeps from passing through itself. Default `false`.
---@field thickness? number How far its points keep from one another with `self_collide`, in metres. Default its mean spring.
---@field margin? number How far its points keep from colliders, in metres. Default 0.005.

---@class BlobOptions: BodyHoldOptions
---@field center? Vec3Like Where its centre starts. Default `{0, 1, 0}`.
---@field points? integer How many points on its rim. Default 32.
---@field radius? number In metres. Default 0.5.
---@field pressure? number How firmly it keeps its area, from 0 to 1. Default 1.
---@field margin? number How far its points keep from colliders, in metres. Default 0.

---@class JellyOptions: BodyHoldOptions
---@field mesh Mesh|string Its shape: a mesh, or the path of one. Required.
---@field position? Vec3Like How far its mesh is moved. Default `{0, 0, 0}`.
---@field pressure? number How firmly a closed one keeps its volume, from 0 to 1. Default 1.
---@field margin? number How far its points keep from colliders, in metres. Default 0.

---Makes a cloth: a grid of points, row by row from `origin`, or one point for each vertex of a mesh.
---@param options? ClothOptions
---@return Body
function soft.cloth(options) end

---Makes a ring in the XY plane that keeps its area.
---@param options? BlobOptions
---@return Body
function soft.blob(options) end

---Makes a jelly from any mesh, held up by a hidden centre. A closed one keeps its volume.
---@param options JellyOptions
---@return Body
function soft.jelly(options) end

---The counts of all cloth, blobs and jelly, and the worst of their errors.
---@return BodyStats
function soft.stats() end
