---@meta

---Points, with triangles and edges over them. One that has a `name` is an object, baked as `NAME/points`; one without
---is a value that lasts while something refers to it.
---@class Mesh
---@field name string? Its name as an object, or the one that its file gave it.
---@field color ColorLike? A plain colour in place of its materials. Writable; nil until one is given.
---@field bake boolean Of a named mesh: whether it is baked.
---@operator len: integer
local Mesh = {}

---The position of a point.
---@param index integer From 1 to `#m`.
---@return vec3
function Mesh:point(index) end

---The positions of all its points, as a new list.
---@return vec3[]
function Mesh:points() end

---Its triangles, as a new list of index triples.
---@return integer[][]
function Mesh:triangles() end

---Its edges, as a new list of index pairs.
---@return integer[][]
function Mesh:edges() end

---Its texture coordinates, as a new list of `{u, v}`; or nil where it has none.
---@return number[][]?
function Mesh:uvs() end

---A number for each point: one for all, a list, a function of the rest position and the index, or the name of a paint.
---@alias PerPoint number|number[]|string|fun(position: vec3, index: integer): number

---Adds a paint, which is a named number on each point, or replaces it. Returns the mesh.
---@param name string
---@param values PerPoint
---@return Mesh
function Mesh:paint(name, values) end

---A paint's numbers, as a new list. Vertex colours are the paints "red", "green", "blue" and "alpha".
---@param name string
---@return number[]
function Mesh:painted(name) end

---A new mesh of the same shape, with each triangle cut into four. It has the UVs, materials and paints.
---@param levels? integer How many times to cut, from 0 to 12. Default 1.
---@return Mesh
function Mesh:subdivide(levels) end

---Moves one point. Normals that came with the mesh are dropped, and computed when they are needed.
---@param index integer From 1 to `#m`.
---@param position Vec3Like
function Mesh:set_point(index, position) end

---Moves every point, and returns the mesh.
---@param offset Vec3Like
---@return Mesh
function Mesh:translate(offset) end

---Transforms every point, normal and morph target, and returns the mesh. After a mirror it still faces outward.
---@param matrix Mat4Like
---@return Mesh
function Mesh:transform(matrix) end

---Frees it. Bones and bodies that were given it keep their own copy. A skeleton's mesh goes by `s:remove_mesh`.
function Mesh:free() end

---@class MeshOptions
---@field name? string Makes it an object of its own. Default: none.
---@field color? ColorLike A plain colour in place of its materials. Default: none.
---@field bake? boolean Whether a named mesh is baked. Default true.

---@class MeshListOptions: MeshOptions
---@field positions Vec3Like[] At least one point.
---@field triangles? integer[][] Index triples, anticlockwise seen from outside. Default: none.
---@field edges? integer[][] Index pairs. Default: none.
---@field uvs? number[][] `{u, v}` for each point, with V downward as in glTF. Default: none.
---@field smooth? boolean Whether it has normals, which round it off at shared points. Default false.

---@class MeshLoadOptions: MeshOptions
---@field order? "faces"|"file" With "file", point i is the file's vertex i, and copies for seams come after. Default "faces".

---@class MeshFileOptions: MeshLoadOptions
---@field file string A model file, relative to the script.

---@class MeshBoxOptions: MeshOptions
---@field size? Vec3Like|number Its sides, in metres. Default 1.

---@class MeshSphereOptions: MeshOptions
---@field radius? number In metres. Default 0.5.

---@class MeshCapsuleOptions: MeshSphereOptions
---@field length? number Along Y and without the caps, in metres. Default 1.

---@class MeshGridOptions: MeshOptions
---@field columns? integer Points along X. Default 11.
---@field rows? integer Points along Z. Default 11.
---@field cell? number The distance between points, in metres. Default 0.1.

---Meshes: for bones to carry, for bodies to be made from, or to bake as they are.
mesh = {}

---A mesh from lists.
---@param options MeshListOptions
---@return Mesh
function mesh.new(options) end

---All the meshes that a glTF, GLB, VRM, FBX, COLLADA or OBJ file shows, as one, in its rest pose.
---@param file string|MeshFileOptions Relative to the script.
---@param options? MeshLoadOptions
---@return Mesh
function mesh.load(file, options) end

---A box about the origin. Each face has four points of its own.
---@param options? MeshBoxOptions
---@return Mesh
function mesh.box(options) end

---A sphere about the origin.
---@param options? MeshSphereOptions
---@return Mesh
function mesh.sphere(options) end

---A capsule about the origin, along Y.
---@param options? MeshCapsuleOptions
---@return Mesh
function mesh.capsule(options) end

---A flat grid about the origin that faces +Y. Its points go row by row: +X, then +Z.
---@param options? MeshGridOptions
---@return Mesh
function mesh.grid(options) end
