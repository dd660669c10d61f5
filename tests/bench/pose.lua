-- 1,000 skeletons of 64 joints, each blending two clips as they play.
print(("pose_ns %.2f"):format(require("crowd").time_poses {}))
