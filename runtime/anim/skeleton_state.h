/* What a Skeleton is made of, for the files that implement skeleton.h. */
#pragma once

#include "anim/ik_state.h"
#include "anim/pose_sampler.h"

struct Skeleton {
    Rig *rig;
    uint64_t revision;
    Pose pose;
    bool owes_past;       /* the bones of past[0] are those of `pose`, and have not been copied yet */
    BoneMatrix *matrices; /* in model space */
    int matrix_capacity;
    int current_matrices; /* how many are up to date */
    Trs *orientations;    /* in world space, with the signs of the scales; NULL in a small rig */
    int current_orientations;
    PoseSampler sampler;

    Mat4 placement_matrix;
    Trs placement;
    Pose past[2];  /* see skeleton_past.h */
    void *scratch; /* for skinning */
    size_t scratch_size;
    IkState ik;
};

/* Comes before any change of the pose's bones. */
static inline void skeleton_settle_past(Skeleton *skeleton)
{
    if (skeleton->owes_past)
        pose_copy_bones(&skeleton->past[0], &skeleton->pose);
    skeleton->owes_past = false;
}
