---@meta

---The scene's `[params]`, with whatever `--set params.NAME=VALUE` gives.
---@type table<string, any>
params = {}

---@alias Object Skeleton|Body|Mesh|Collider|Springs|Rigid|Joint|Ragdoll

---What the engine calls. Each is optional.
---@class Hooks
---@field reset? function Runs on the first frame, before `compute`.
---@field compute? function Runs at every step.
---@field view? function Runs once a frame, to draw. It may not change objects.
---@field get_frame_data? function Returns plain data to store with the frame.
---@field set_frame_data? function Gets that data back under `--replay`.
---@field get_frame_state? function Returns the script's own variables, for a checkpoint.
---@field set_frame_state? function Gets them back when a bake resumes.

---The settings of `[scene]`. Read-only.
---@class SceneSettings
---@field name string The scene file's name, without its extension.
---@field script string[] The paths of its scripts.
---@field fps number Frames in a second.
---@field frame_start integer The first frame.
---@field frame_end integer The last frame.
---@field subframes integer Extra steps between two frames.
---@field time_scale number Seconds of the scene in a second of frames.
---@field time_offset number The time of frame 0.
---@field seed integer Where every random number comes from.

---One entry of `engine.depsgraph`.
---@class DepsgraphNode
---@field name string The object's name.
---@field kind string `"skeleton"`, `"rope"`, ...
---@field object Object The object itself.
---@field depends_on string[] The names of the objects that it follows.

---The timeline, the animations and the objects of a run.
---@class engine
---@field frame integer The frame under way, or the last one done.
---@field subframe integer 1 to `subframes` on the way to a frame, and 0 at the frame itself.
---@field subframes integer Extra steps between two frames. Writable; a change counts from the next frame.
---@field fps number Frames in a second.
---@field frame_start integer The first frame.
---@field frame_end integer The last frame. A bake whose script reads it cannot be extended.
---@field time number The time of this step, in seconds.
---@field delta_time number The seconds in one step, on the first frame too.
---@field duration number The seconds in the whole scene. A bake whose script reads it cannot be extended.
---@field time_offset number The time of frame 0. Writable.
---@field time_scale number Seconds of the scene in a second of frames. Writable.
---@field SEED integer Where every random number comes from. Writable.
---@field VERBOSE boolean Whether each frame's time is printed. Writable. Default `false`.
---@field STEP_TIMES boolean The same, split into load, compute, save and view. Writable. Default `false`.
---@field is_first_frame boolean Whether `frame` is `frame_start`.
---@field is_baked boolean Whether this run keeps a bake.
---@field bake_file string? The path of that bake.
---@field use_motion_blur boolean Whether the scene's `[render]` section asks for motion blur.
---@field rendering boolean The opposite of `is_viewport`.
---@field is_viewport boolean Whether this is the REPL, `--watch` or `--preview`.
---@field seed integer This step's seed: 32 bits, from `SEED`, the frame and the subframe alone.
---@field frame_seeds integer[][] Any step's seed, as `frame_seeds[frame][subframe]`.
---@field rng Rng Random numbers, started from `seed` at each step. `math.random` draws from it too.
---@field scene SceneSettings The scene's settings, as its file gives them.
---@field animations table[] The registered animations, in order, as a new list.
---@field objects table<string, any> The live objects, by name.
---@field depsgraph DepsgraphNode[] The objects in evaluation order, with what each depends on, as a new list.
engine = {}

---Registers an animation: a table whose hooks are called as methods. Returns it.
---@generic T: table
---@param animation T
---@return T
function engine.add(animation) end

---Drops the animations that this script has registered.
---@param subframes? integer Sets `engine.subframes`. Default: as it is.
function engine.reset(subframes) end

---Drops this script's animations and registers one. At the REPL, it then steps once.
---@param animation table
---@param subframes? integer Sets `engine.subframes`. Default: as it is.
function engine.animation(animation, subframes) end

---As `engine.animation`, from plain functions.
---@param compute? function
---@param reset? function
---@param view? function
---@param subframes? integer Sets `engine.subframes`. Default: as it is.
function engine.go(compute, reset, view, subframes) end

---Computes the next frame, or the first. For the REPL and tests.
function engine.step() end

---Steps several times.
---@param count? integer Default: as far as `frame_end`.
function engine.run(count) end

---Steps to a frame. To go back, it restores the objects as they were before the first `reset` and computes forward.
---@param frame integer
function engine.seek(frame) end

---Changes a setting as `--set` does, at once and across `seek`. It also reaches an object that a script made.
---@param key string `"SECTION.KEY"`, such as `"jelly.stiffness"` or `"params.speed"`.
---@param value any
function engine.set(key, value) end

---Reads the scene, its scripts and its models again, and returns to this frame.
function engine.reload() end

---Makes a picture of the objects as they are now.
---@param file? string Its extension chooses the format. Default: a small picture in the terminal.
---@param options? RenderOptions
function engine.snapshot(file, options) end

---Brings an object, and those that it follows, up to date with no time passing. Returns it.
---@param object string|Object
---@return any
function engine.get_evaluated(object) end

---Bakes a value as a channel of this frame, in double precision. A later call in the same frame replaces it.
---@param name string
---@param value number|vec3|quat|number[]|Vec3Like[]|QuatLike[]
function engine.record(name, value) end

---Part of `step`: before the first frame, runs `reset` on each animation that has not had it.
function engine.first_frame_reset() end

---Part of `step`: starts the bake, where the run keeps one.
---@return boolean is_baked
function engine.init_bake() end

---Part of `step`: under `--replay`, loads this frame from the bake.
---@return boolean loaded
function engine.load_frame() end

---Part of `step`: stores this frame as it is now, if it is the first or follows the last one stored.
---@return boolean saved
function engine.save_frame() end

---A PCG64 generator. `view` has a stream of its own.
---@class Rng
local Rng = {}

---A number from 0 up to, but not including, 1.
---@return number
function Rng:random() end

---A number between two others.
---@param low? number Default 0.
---@param high? number Default 1.
---@return number
function Rng:uniform(low, high) end

---A number from a normal distribution.
---@param mean? number Default 0.
---@param deviation? number Default 1.
---@return number
function Rng:normal(mean, deviation) end

---A whole number from `low` to `high`, both included.
---@param low integer
---@param high integer
---@return integer
function Rng:integer(low, high) end

---A unit vector, equally likely in every direction.
---@return vec3
function Rng:direction() end

---One item of a list.
---@generic T
---@param list T[]
---@return T
function Rng:choice(list) end

---Puts a list in a random order, and returns it.
---@generic T
---@param list T[]
---@return T[]
function Rng:shuffle(list) end
