-- 1,000 skeletons of 64 joints, each blending two clips at random times.
print(("seek_ns %.2f"):format(require("crowd").time_poses { seek = true }))
