-- The rows that time one part of the program; see run.lua.
local lfs = require "lfs"
local programs = require "programs"

local ours, in_turn = programs.ours, programs.in_turn

local CLOTH_FRAMES = 120
local MESH_SHARE = 0.75 -- of the grid's springs that the same points have as triangles
local POINT_BYTES = 12
local GIGABYTE = 1e9
local STARTS = 200

local function cloth(params, threads, bake)
  params.wall = threads and true
  return ours("cloth", { params = params, threads = threads, frames = CLOTH_FRAMES, bake = bake })
end

local function jolt(side)
  return programs.peer("JOLT_CLOTH", side .. " 1")
end

local function against_jolt(report, title, mine, peer, share, figure)
  figure = figure or "cloth_ms"
  report {
    title,
    unit = "ms/frame",
    ours = mine[figure],
    other = peer and peer[figure] * share,
    against = "Jolt",
    speedup = true,
  }
end

local function stretch_against_jolt(report, title, mine, peer)
  report {
    title .. ", mean stretch",
    unit = "%",
    ours = 100 * mine.mean_stretch,
    other = peer and 100 * peer.mean_stretch,
    against = "Jolt",
  }
end

return function(workload)
  workload("cloth", function(report)
    local mine, peer = in_turn(cloth {}, jolt(64))
    against_jolt(report, "cloth", mine, peer, 1)
    stretch_against_jolt(report, "cloth", mine, peer)
  end)

  workload("mesh", function(report)
    local mine, peer = in_turn(cloth { mesh = true }, jolt(64))
    against_jolt(report, "mesh cloth", mine, peer, MESH_SHARE)
    stretch_against_jolt(report, "mesh cloth", mine, peer)
  end)

  workload("big", function(report)
    local one, two, peer =
      in_turn(cloth({ side = 256, stretch = false }, 1), cloth({ side = 256, stretch = false }, 2), jolt(256))
    against_jolt(report, "big cloth", one, peer, 1)
    stretch_against_jolt(report, "big cloth", programs.once(cloth { side = 256 }), peer)
    report {
      "big cloth, two threads",
      unit = "ms/frame",
      ours = two.cloth_ms,
      other = one.cloth_ms,
      against = "one thread",
      speedup = true,
    }
  end)

  workload("ragdoll", function(report)
    local mine, peer = in_turn(ours("ragdoll", {}), programs.peer "JOLT_RAGDOLL")
    against_jolt(report, "ragdoll", mine, peer, 1, "ragdoll_ms")
    for _, row in ipairs { { "gap", "ragdoll, widest gap" }, { "depth", "ragdoll, deepest sinking" } } do
      local other = peer and 1000 * peer[row[1]]
      report { row[2], unit = "mm", ours = 1000 * mine[row[1]], other = other, against = "Jolt" }
    end
  end)

  for _, row in ipairs {
    { "pose", "pose", "ns/joint" },
    { "seek", "seek", "ns/joint" },
    { "unrelated", "pose, with unrelated key times", "ns/joint" },
    { "skin", "skin", "ns/vertex" },
  } do
    local name, title, unit = table.unpack(row)
    workload(name, function(report)
      local mine, peer = in_turn(ours(name, {}), programs.peer("OZZ_POSE", name))
      local figure = name .. "_ns"
      report {
        title,
        unit = unit,
        ours = mine[figure],
        other = peer and peer[figure],
        against = "ozz-animation",
        speedup = true,
      }
    end)
  end

  workload("start", function(report)
    local empty = programs.path "empty.lua"
    assert(io.open(empty, "w")):close()
    local loop = ("for i in $(seq %d); do %s -q %s || exit; done"):format(
      STARTS,
      programs.runtime,
      programs.quote(empty)
    )
    report { "start", unit = "ms", ours = 1000 * in_turn("sh -c " .. programs.quote(loop)).seconds / STARTS }
  end)

  workload("write", function(report)
    local params = { side = 256, stretch = false }
    local baked, unbaked = in_turn(cloth(params, 2, "big.bake"), cloth(params, 2))
    report {
      "writing the big cloth's bake",
      unit = "s",
      ours = baked.seconds,
      other = unbaked.seconds,
      against = "--no-bake",
    }
    local raw = (CLOTH_FRAMES + 1) * params.side ^ 2 * POINT_BYTES
    local size = lfs.attributes(programs.path "big.bake", "size")
    report { "its size", unit = "MB", ours = size / 1e6, other = raw / 1e6, against = "raw floats" }
  end)

  workload("ropes", function(report)
    local ropes, mesh = in_turn(ours("ropes", { frames = CLOTH_FRAMES }), cloth { mesh = true })
    report {
      "1,000 ropes",
      unit = "ns/spring/frame",
      ours = 1e6 * ropes.ropes_ms / ropes.springs,
      other = 1e6 * mesh.cloth_ms / mesh.springs,
      against = "mesh cloth",
    }
  end)

  for _, row in ipairs {
    { "capsules", "cloth with 20 capsules", { capsules = 20 } },
    { "self", "cloth with self-collision", { self_collide = true } },
  } do
    local name, title, params = table.unpack(row)
    workload(name, function(report)
      local mine, plain = in_turn(cloth(params), cloth {})
      report {
        title,
        unit = "ms/frame",
        ours = mine.cloth_ms,
        other = plain.cloth_ms,
        against = "plain cloth",
      }
    end)
  end

  workload("diff", function(report)
    local function bake_flag(name, frames, marked_frame)
      local params = { columns = 256, rows = 256, marked_frame = marked_frame }
      local seconds =
        programs.once(ours("flags", { params = params, threads = 2, frames = frames, bake = name })).seconds
      return seconds, lfs.attributes(programs.path(name), "size")
    end
    local _, sample_size = bake_flag("a.bake", CLOTH_FRAMES)
    local frames = math.ceil(CLOTH_FRAMES * GIGABYTE / sample_size)
    local baking, size = bake_flag("a.bake", frames)
    baking = math.min(baking, (bake_flag("b.bake", frames, frames - 10)))
    local files = programs.file "a.bake" .. " " .. programs.file "b.bake"
    local diff = programs.once(programs.runtime .. " diff " .. files, 1)
    report {
      ("diff of two %.1f GB bakes"):format(size / GIGABYTE),
      unit = "s",
      ours = diff.seconds,
      other = baking,
      against = "baking one",
    }
  end)

  workload("render", function(report)
    local demo = programs.path "demo.bake"
    local frames = bake.run("../../config/demo.ini", { file = demo })
    local count = frames.frame_end - frames.frame_start + 1
    local picture = programs.file "demo.gif"
    local mine = in_turn(
      ("%s render -q --threads 2 %s --size 640x360 -o %s"):format(programs.runtime, programs.quote(demo), picture)
    )
    report {
      "the demo as a 640x360 GIF",
      unit = "ms/frame",
      ours = 1000 * mine.seconds / count,
    }
  end)

  workload("bones", function(report)
    local file = programs.path "flag.bake"
    bake.run("../../config/flag.ini", { set = { ["scene.frame_end"] = 299 }, file = file }):close()
    local files = programs.quote(file) .. " -o " .. programs.file "flag.glb"
    local fit = in_turn(programs.runtime .. " export -q --threads 2 --cloth bones " .. files)
    report { "a flag fitted to 64 bones", unit = "s", ours = fit.seconds }
  end)

  -- Against the first release, which read these formats through another library.
  workload("read", function(report)
    local function compare(title, name, arguments)
      if programs.shared(name) then
        arguments = arguments .. programs.shared(name)
        local mine, peer = in_turn(programs.runtime .. " " .. arguments, programs.peer("RELEASE", arguments))
        local other = peer and 1000 * peer.seconds
        report {
          title,
          unit = "ms",
          ours = 1000 * mine.seconds,
          other = other,
          against = "release 0.1.0",
          speedup = true,
        }
      end
    end
    compare("loading BVH takes", "takes", "-q tests/bench/takes.lua --no-bake --set params.folder=")
    compare("info on an FBX character", "models/kenney.fbx", "info -q ")
  end)
end
