#include "objects/pose_history.h"

#include "anim/skeleton_past.h"

enum { FEWEST_HUMAN_BONES = 9 };

bool pose_history_add(PoseHistory *history, Skeleton *skeleton, double seconds, Error *error)
{
    if (skeleton_pose(skeleton)->bone_count < FEWEST_HUMAN_BONES)
        return true;
    if (!skeleton_past_fits(skeleton)) {
        history->count = 0;
        if (!skeleton_past_reset(skeleton, error))
            return false;
    }
    history->count = seconds > 0 ? int_min(history->count + 1, 2) : 1;
    history->seconds = seconds;
    history->placements[1] = history->placements[0];
    history->placements[0] = skeleton_placement(skeleton);
    skeleton_past_add(skeleton);
    return true;
}

bool pose_history_is_full(const PoseHistory *history, const Skeleton *skeleton)
{
    return history->count == 2 && skeleton_past_fits(skeleton);
}

void pose_history_recall(const PoseHistory *history, Skeleton *skeleton, int age, Skeleton *other)
{
    skeleton_assign_pose(other, skeleton_past(skeleton, age));
    skeleton_place(other, history->placements[age]);
}

void pose_history_carry(PoseHistory *history, Quat turn, Vec3 shift)
{
    for (Trs *placement = history->placements; placement < history->placements + 2; placement++) {
        placement->translation = vec3_add(quat_rotate(turn, placement->translation), shift);
        placement->rotation = quat_mul(turn, placement->rotation);
    }
}

void archive_pose_history(Archive *archive, PoseHistory *history, Skeleton *skeleton)
{
    Error error;
    int count = history->count > 0 && skeleton && skeleton_past_fits(skeleton) ? history->count : 0;
    ARCHIVE(archive, count);
    if (count == 0 || archive->failed)
        return;
    if (archive_is_restoring(archive) && !skeleton_past_reset(skeleton, &error)) {
        archive->failed = true;
        return;
    }
    history->count = count;
    ARCHIVE(archive, history->seconds);
    for (int age = 0; age < count; age++) {
        ARCHIVE(archive, history->placements[age]);
        archive_pose(archive, skeleton_past(skeleton, age));
    }
}
