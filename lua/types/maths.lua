---@meta

---@alias Vec3Like vec3|number[]|{ x: number, y: number, z: number }
---@alias QuatLike quat|number[]|{ x: number, y: number, z: number, w: number }
---@alias Mat4Like mat4|number[]
---@alias TrsLike [Vec3Like, QuatLike, Vec3Like|number]
---@alias ColorLike string|Vec3Like

---`vec3(x, y, z)` makes a vector, `vec3(n)` one with three equal components, `vec3(list)` one from a list, and `vec3()`
---the zero vector.
---@class vec3lib
---@overload fun(x?: number|Vec3Like, y?: number, z?: number): vec3
vec3 = {}

---A vector, which never changes. It takes `+`, `-`, `==`, and `*` and `/` by a number or component by component.
---@class vec3
---@field x number The first component, which is also `[1]`.
---@field y number The second.
---@field z number The third.
---@operator add(Vec3Like): vec3
---@operator sub(Vec3Like): vec3
---@operator mul(Vec3Like|number): vec3
---@operator div(Vec3Like|number): vec3
---@operator unm: vec3
local Vec3 = {}

---How long it is.
---@return number
function Vec3:length() end

---The unit vector along it. The zero vector gives itself.
---@return vec3
function Vec3:normalized() end

---The dot product.
---@param other Vec3Like
---@return number
function Vec3:dot(other) end

---The cross product, right-handed.
---@param other Vec3Like
---@return vec3
function Vec3:cross(other) end

---How far it is from another point.
---@param other Vec3Like
---@return number
function Vec3:distance(other) end

---The point a fraction of the way to another.
---@param other Vec3Like
---@param t number 0 gives this one and 1 the other. It is not clamped.
---@return vec3
function Vec3:lerp(other, t) end

---Its three components.
---@return number x
---@return number y
---@return number z
function Vec3:unpack() end

---`quat(x, y, z, w)` makes a quaternion from its components, `quat(list)` one from a list, and `quat()` the identity.
---@class quatlib
---@overload fun(x?: number|QuatLike, y?: number, z?: number, w?: number): quat
quat = {}

---A turn about an axis, anticlockwise as seen from its tip.
---@param axis Vec3Like Of any length but none.
---@param angle number In radians.
---@return quat
function quat.axis_angle(axis, angle) end

---Turns about the fixed X, Y and Z axes, one after another.
---@param x number In radians.
---@param y number
---@param z number
---@param order? string Which comes first, second and last. Default `"xyz"`.
---@return quat
function quat.euler(x, y, z, order) end

---The shortest turn from one direction to another. Opposite ones give half a turn about some perpendicular.
---@param from Vec3Like
---@param to Vec3Like
---@return quat
function quat.between(from, to) end

---A rotation, which never changes. `a * b` is `b` and then `a`; `q * v` turns a vector. Whatever uses one as a
---rotation scales it to unit length first.
---@class quat
---@field x number The first component, which is also `[1]`.
---@field y number The second.
---@field z number The third.
---@field w number The real part.
---@operator mul(quat): quat
---@operator mul(vec3): vec3
---@operator unm: quat
local Quat = {}

---The opposite turn.
---@return quat
function Quat:inverse() end

---The same rotation at unit length.
---@return quat
function Quat:normalized() end

---The rotation a fraction of the way to another, the shorter way and at an even speed.
---@param other QuatLike
---@param t number
---@return quat
function Quat:slerp(other, t) end

---As `slerp`, cheaper, and at a speed that is not quite even.
---@param other QuatLike
---@param t number
---@return quat
function Quat:nlerp(other, t) end

---The angle of the turn from this one to another, from 0 to pi.
---@param other QuatLike
---@return number
function Quat:angle_to(other) end

---Its unit axis, and its angle from 0 to pi. The identity has the X axis.
---@return vec3 axis
---@return number angle
function Quat:to_axis_angle() end

---Its four components.
---@return number x
---@return number y
---@return number z
---@return number w
function Quat:unpack() end

---`mat4(list)` makes a matrix from 16 numbers, column by column, and `mat4()` the identity.
---@class mat4lib
---@overload fun(numbers?: Mat4Like): mat4
mat4 = {}

---The matrix that scales, then rotates, then translates.
---@param translation? Vec3Like Default none.
---@param rotation? QuatLike Default none.
---@param scale? Vec3Like|number Default 1.
---@return mat4
function mat4.compose_trs(translation, rotation, scale) end

---A matrix's translation, rotation and scale. A mirror shows as a negative X scale, and shear is dropped.
---@param matrix Mat4Like
---@return vec3 translation
---@return quat rotation
---@return vec3 scale
function mat4.decompose_trs(matrix) end

---The matrix of a blend of two transforms: linear in translation and scale, spherical in rotation.
---@param a TrsLike
---@param b TrsLike
---@param weight number 0 gives `a` and 1 gives `b`.
---@return mat4
function mat4.blend_trs(a, b, weight) end

---A 4x4 matrix, which never changes. `m[1]` to `m[16]` go column by column. `a * b` is `b` and then `a`; `m * v`
---moves a point.
---@class mat4
---@field [integer] number
---@operator mul(mat4): mat4
---@operator mul(vec3): vec3
---@operator len: integer
local Mat4 = {}

---The matrix that undoes it. A singular one is an error.
---@return mat4
function Mat4:inverse() end
