/* What a Skeleton is made of, for the files that implement skeleton.h. */
#pragma once

#include "anim/pose.h"
#include "anim/skeleton.h"

struct Skeleton {
    Rig *rig;
    const Host *host;
    Hash bone_names; /* equal for skeletons that can share a clip's table */
    uint64_t revision;
    int bone_count, morph_count; /* as in the rig */
    int current_blocks;          /* how many blocks' matrices are up to date */
    int block_capacity;

    /* One allocation, which starts at `pose`. */
    PoseBlock *pose, *rest;
    BoneMatrix *matrices; /* with the identity at -1 */
    int *parents;

    Mat4 placement_matrix;
    Trs placement;
    float *morphs;
    int morph_capacity;
    void *scratch;
    size_t scratch_size;
    IkState ik;
};

static inline SimdPath skeleton_simd(const Skeleton *skeleton)
{
    return skeleton->host ? skeleton->host->cpu.simd : SIMD_BASELINE;
}

/* Says that the pose has changed, in no bone before this one. */
static inline void skeleton_touch(Skeleton *skeleton, int bone)
{
    skeleton->revision++;
    skeleton->current_blocks = int_min(skeleton->current_blocks, bone / LANE_COUNT);
}

/* Room to work in, aligned for Lanes and valid until the next call. It is kept, so that steps do not allocate. */
void *skeleton_scratch(Skeleton *skeleton, size_t size, Error *error);

/* Writes the rest weight of each of the rig's morph targets. */
void skeleton_rest_morphs(const Skeleton *skeleton, float *weights);

/* As skeleton_world, less the placement's translation. */
Mat4 skeleton_world_offset(Skeleton *skeleton, int bone);
