-- The rows that time whole jobs, on the shared files; see run.lua.
local programs = require "programs"

local ours, in_turn = programs.ours, programs.in_turn
local file, shared = programs.file, programs.shared

local DRESSED_FRAMES, SHIRT_FRAMES, JOB_FRAMES, MATCHED_FRAMES = 40, 45, 300, 600
local BODY = "dressed/makehuman_body.glb"

local function lasting(frames, command)
  return command .. " --set scene.frame_end=" .. frames - 1
end

local function export(from, to, options, program)
  return ("%s export -q --threads 2 %s -o %s %s"):format(program or programs.runtime, from, to, options or "")
end

-- With Blender, one counter that is neither's judges both. Without, ours counts its own.
local function report_cloth(report, title, frames, names, mine, peer)
  local function count(npz)
    return programs.once(programs.blender("count_crossings", 1, shared "checks", file(npz), names)).crossings
  end
  report {
    title,
    unit = "ms/frame",
    ours = 1000 * mine.seconds / frames,
    other = peer and 1000 * peer.cloth_seconds / frames,
    against = "Blender",
    speedup = true,
  }
  report {
    "its crossings",
    unit = "a frame",
    ours = peer and count "ours.npz" or mine.crossings,
    other = peer and count "blender.npz",
    against = "Blender",
  }
end

return function(workload)
  workload("dressed", function(report)
    if not shared(BODY) then
      return
    end
    local command = lasting(DRESSED_FRAMES, ours("dressed", { threads = 2, bake = "dressed.bake" }))
    programs.once(command)
    programs.once(export(file "dressed.bake", file "ours.npz"))
    programs.once(export(shared(BODY), file "body.obj"))
    local blender = programs.blender(
      "blender_cloth",
      2,
      "dressed",
      file "body.obj",
      file "ours.npz",
      file "blender.npz",
      DRESSED_FRAMES
    )
    report_cloth(report, "dressed, two threads", DRESSED_FRAMES, "skirt skin", in_turn(command, blender))
  end)

  workload("shirt", function(report)
    local shirt = shared "dressed/shirt.obj"
    if not shirt then
      return
    end
    local mine, peer = in_turn(
      lasting(SHIRT_FRAMES, ours("shirt", { bake = "shirt.bake" })),
      programs.blender("blender_cloth", 1, "shirt", shirt, file "blender.npz", SHIRT_FRAMES)
    )
    programs.once(export(file "shirt.bake", file "ours.npz"))
    report_cloth(report, "shirt", SHIRT_FRAMES, "shirt", mine, peer)
  end)

  workload("job", function(report)
    local model, release = shared "models/player.glb", programs.peer "RELEASE"
    if not model then
      return
    end
    local function job(threads, bake, program)
      return lasting(
        JOB_FRAMES,
        ours("job", { params = { model = model }, threads = threads, bake = bake, program = program })
      )
    end
    local one, two, old, bones, morphs, old_morphs = in_turn(
      job(1, "job.bake"),
      job(2, "job.bake"),
      release and job(2, "old.bake", release),
      export(file "job.bake", file "bones.glb", "--cloth bones"),
      export(file "job.bake", file "morphs.glb"),
      release and export(file "old.bake", file "old.glb", "", release)
    )
    local function against_release(title, unit, mine, other)
      report { title, unit = unit, ours = mine, other = other, against = "release 0.1.0", speedup = unit == "s" }
    end
    against_release("the whole job, two threads", "s", two.seconds, old and old.seconds)
    report { "the same", unit = "s", ours = two.seconds, other = one.seconds, against = "one thread", speedup = true }
    against_release("its peak memory", "MB", two.kilobytes / 1024, old and old.kilobytes / 1024)
    against_release("its export as bones", "s", bones.seconds, old and old_morphs.seconds)
    against_release("that file", "MB", programs.megabytes "bones.glb", old and programs.megabytes "old.glb")
    against_release("its export as morph targets", "s", morphs.seconds, old and old_morphs.seconds)
    against_release("that file", "MB", programs.megabytes "morphs.glb", old and programs.megabytes "old.glb")
  end)

  local function retarget(times, name)
    local command = "%s retarget -q --threads 2 %s --onto %s -o %s"
    return command:format(programs.runtime, shared("takes"):rep(times, " "), shared(BODY), file(name))
  end

  workload("retarget", function(report)
    if not shared "takes" then
      return
    end
    local mine, peer = in_turn(retarget(1, "moves.glb"), programs.blender("import_takes", 2, shared "takes"))
    report {
      "49 takes onto a character",
      unit = "s",
      ours = mine.seconds,
      other = peer and peer.importing,
      against = "Blender's import",
      speedup = true,
    }
    local many, few = programs.once(retarget(4, "%s.glb")), programs.once(retarget(1, "%s.glb"))
    report {
      "its memory, with four times as many",
      unit = "MB",
      ours = many.kilobytes / 1024,
      other = few.kilobytes / 1024,
      against = "49 takes",
    }
  end)

  workload("matcher", function(report)
    if not shared "takes" then
      return
    end
    programs.once(retarget(1, "matched.glb"))
    local function crowd(params, bake)
      params.model = file "matched.glb"
      return lasting(MATCHED_FRAMES + 1, ours("matched", { params = params, bake = bake }))
    end
    report {
      "100 matched characters with feet",
      unit = "s",
      ours = in_turn(crowd({ count = 100, feet = true }, "matched.bake")).seconds,
      other = MATCHED_FRAMES / 30,
      against = "real time",
      speedup = true,
    }
    local many, few = in_turn(crowd { count = 10, times = 10 }, crowd { count = 10 })
    report {
      "a matcher with ten times the clips",
      unit = "us/frame",
      ours = many.update_us,
      other = few.update_us,
      against = "49 takes",
    }
  end)
end
