-- 1,000 skeletons of 64 joints, each blending two clips whose every channel has key times of its own.
print(("unrelated_ns %.2f"):format(require("crowd").time_poses { unrelated = true }))
