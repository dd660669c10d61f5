#include "anim/skeleton_past.h"

#include "anim/skeleton_state.h"

bool skeleton_past_fits(const Skeleton *skeleton)
{
    const Pose *older = &skeleton->past[1], *pose = &skeleton->pose;
    return older->blocks && older->bone_count == pose->bone_count && older->morph_count == pose->morph_count;
}

bool skeleton_past_reset(Skeleton *skeleton, Error *error)
{
    skeleton->owes_past = false;
    pose_free(&skeleton->past[0]);
    pose_free(&skeleton->past[1]);
    return pose_init(&skeleton->past[0], skeleton->rig, error) && pose_init(&skeleton->past[1], skeleton->rig, error);
}

void skeleton_past_add(Skeleton *skeleton)
{
    const Pose newer = *skeleton_past(skeleton, 0);
    skeleton->past[0] = skeleton->past[1];
    skeleton->past[1] = newer;
    if (newer.morph_count > 0)
        memcpy(skeleton->past[0].morphs, skeleton->pose.morphs, (size_t)newer.morph_count * sizeof(float));
    skeleton->owes_past = true;
}

Pose *skeleton_past(Skeleton *skeleton, int age)
{
    skeleton_settle_past(skeleton);
    return &skeleton->past[age];
}
