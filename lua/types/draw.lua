---@meta

---Drawing, for `view`. What is drawn is stored with the frame, so a bake renders without its script.
---Outside `view`, draw calls count their strokes and store nothing.
---@class drawlib
---@field budget? integer The most strokes of one draw call on a body; the rest count as `shed`. Default nil: no limit.
draw = {}

---@class DrawOptions
---@field color? string|number[] sRGB. Default: the object's own colour or materials; white for lines, points and text.
---@field brightness? number From 0 to 1: dims surfaces and fades strokes. Default 1.
---@field width? number Of strokes, in pixels of a picture 360 high. Default 1.5.
---@field occlude? boolean Whether surfaces hide the strokes. Default true, but false for a skeleton.

---One table serves lines, points and text. Each ignores what it has no use for.
---@class DrawStyle: DrawOptions
---@field size? number A point's diameter, or the height of a capital, in the same pixels. Default 6, and 10.

---@class ShapeDrawOptions: DrawOptions
---@field wire? boolean Strokes in place of a shaded surface. Default false, but true for `draw2d`.

---@class SkeletonDrawOptions: DrawOptions
---@field mesh? boolean Its meshes; or, where it has none, its bones as solid shapes. Default true.
---@field lines? boolean A line from each bone to its parent. Default: the opposite of `mesh`.

---@class CameraOptions
---@field position? Vec3Like Where it stands. Default: the automatic camera's direction and distance from the target.
---@field target? Vec3Like The point that it looks at. Default: the middle of the action.
---@field fov? number Its vertical field of view in radians, from 0.001 to 3. Default 0.6.
---@field orthographic? boolean No perspective: it shows what `fov` would at the target. Default false.

---@class DrawStats
---@field calls integer How many draw calls there were, not counting `draw.camera`.
---@field drawn integer The strokes that they drew.
---@field shed integer The strokes that `draw.budget` left out.

---@class RenderOptions
---@field frames? string|integer|integer[] "A:B", one frame, or `{ A, B }`. Default: all.
---@field size? string|integer[] "WxH" or `{ W, H }`, of the whole picture. Default 640x360; more for a contact sheet.
---@field motion_blur? boolean Keeps the shutter open for half of each frame. Default false.
---@field camera? Vec3Like Where the camera stands. Default: as `view` drew it, or automatic.
---@field target? Vec3Like The point that it looks at. Default: as `view` drew it, or automatic.
---@field fov? number Its vertical field of view in radians. Default: as `view` drew it, or 0.6.
---@field orthographic? boolean No perspective. Default false.
---@field follow? string The name of an object that the camera moves along with. Default: none.

---Draws a line between two points.
---@param a Vec3Like
---@param b Vec3Like
---@param style? DrawStyle
---@return integer strokes
function draw.line(a, b, style) end

---Draws one stroke through a list of points. Fewer than two draw nothing.
---@param points Vec3Like[]
---@param style? DrawStyle
---@return integer strokes
function draw.polyline(points, style) end

---Draws a round dot.
---@param p Vec3Like
---@param style? DrawStyle
---@return integer strokes
function draw.point(p, style) end

---Writes text centred just above a point, over everything else.
---@param p Vec3Like
---@param text string|number
---@param style? DrawStyle
---@return integer strokes
function draw.text(p, text, style) end

---Sets the camera of this frame. What is left out stays automatic.
---@param options? CameraOptions
function draw.camera(options) end

---The counts since the last `view` began.
---@return DrawStats
function draw.stats() end

---@class Skeleton
local Skeleton = {}

---Draws it as meshes, as bone lines, or as both.
---@param options? SkeletonDrawOptions
---@return integer strokes
function Skeleton:draw(options) end

---@class Mesh
local Mesh = {}

---Draws it shaded, or with `wire` as its edges.
---@param options? ShapeDrawOptions
---@return integer strokes
function Mesh:draw(options) end

---@class Body
local Body = {}

---Draws it shaded, or with `wire` as its structural springs. A rope is one stroke either way.
---@param options? ShapeDrawOptions
---@return integer strokes
function Body:draw(options) end

---Draws its X and Y straight on the picture, with no camera; as wire by default.
---@param options? ShapeDrawOptions
---@return integer strokes
function Body:draw2d(options) end

---@class Bake
local Bake = {}

---Writes pictures of it, by the file's extension: .png, .svg, .gif, .mp4 or .html.
---@param file string
---@param options? RenderOptions
function Bake:render(file, options) end
