-- The rows that give a job ten times the work; see run.lua.
local lfs = require "lfs"
local programs = require "programs"

local ours, in_turn = programs.ours, programs.in_turn

local function flags(frames, params, threads)
  return ours("flags", { frames = frames, params = params, threads = threads, bake = "flags.bake" })
end

local function report_growth(report, what, many, few)
  local title = "ten times the " .. what
  report { title, unit = "s", ours = many.seconds, other = few.seconds, against = "once" }
  report {
    "its memory",
    unit = "MB",
    ours = many.kilobytes / 1024,
    other = few.kilobytes / 1024,
    against = "once",
  }
end

return function(workload)
  workload("frames", function(report)
    local long, short = in_turn(flags(6000), flags(600))
    report {
      "ten times the frames",
      unit = "MB",
      ours = long.kilobytes / 1024,
      other = short.kilobytes / 1024,
      against = "600 frames",
    }
  end)

  workload("points", function(report)
    local many, few = in_turn(flags(120, { columns = 320, rows = 320 }), flags(120, { columns = 128, rows = 80 }))
    report {
      "ten times the points",
      unit = "s",
      ours = many.seconds,
      other = few.seconds,
      against = "10,240 points",
    }
  end)

  workload("objects", function(report)
    local many, few =
      in_turn(flags(60, { columns = 4, rows = 4, count = 5000 }), flags(60, { columns = 4, rows = 4, count = 500 }))
    report {
      "ten times the objects",
      unit = "s",
      ours = many.seconds,
      other = few.seconds,
      against = "500 objects",
    }
  end)

  for _, row in ipairs {
    { "springs", "spring chains and colliders" },
    { "particles", "particles and colliders" },
    { "rays", "rays and colliders" },
    { "teleports", "clones, each teleported" },
    { "crowd", "characters, each made and hit by a ray" },
    { "models", "models loaded and freed" },
    { "edits", "keys, each added and applied" },
    { "backward", "keys, added last first" },
    { "events", "events, added last first" },
    { "indexed", "tracks, found by index" },
    { "flat", "bones of no size to bind" },
    { "bvh", "bones in a chain, as BVH" },
    { "weights", "bones and points to weigh" },
    { "reduce", "keys to reduce" },
  } do
    local name, what = table.unpack(row)
    workload(name, function(report)
      local function run(times)
        local params = { row = name, times = times, folder = programs.quote(programs.folder) }
        return ours("growth", { frames = 120, params = params })
      end
      report_growth(report, what, in_turn(run(10), run(1)))
    end)
  end

  -- A longer flutter has more shapes, and is cut into more patches, so that row goes by what is written.
  workload("glb", function(report)
    local glb = programs.path "flag.glb"
    local commands, costs = {}, {}
    for i, frames in ipairs { 30000, 3000 } do
      local name = ("flag%d.bake"):format(frames)
      programs.once(ours("flags", { frames = frames, params = { columns = 24, rows = 16 }, bake = name }))
      local files = programs.file(name) .. " -o " .. programs.quote(glb)
      commands[i] = programs.runtime .. " export -q --threads 1 " .. files
      costs[i] = programs.once(commands[i]).seconds / lfs.attributes(glb, "size")
    end
    local many, few = in_turn(commands[1] .. " --patches 1", commands[2] .. " --patches 1")
    report_growth(report, "frames, as a GLB of one patch", many, few)
    report {
      "the same, cut into patches",
      unit = "ns/byte",
      ours = 1e9 * costs[1],
      other = 1e9 * costs[2],
      against = "once",
    }
  end)

  workload("small", function(report)
    local params = { columns = 12, rows = 12 }
    local two, one = in_turn(flags(6000, params, 2), flags(6000, params, 1))
    report {
      "a small scene, two threads",
      unit = "s",
      ours = two.seconds,
      other = one.seconds,
      against = "one thread",
    }
  end)
end
