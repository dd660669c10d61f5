/* Poses laid out for vectors: bone i is lane i % 8 of block i / 8. Lanes past the last bone hold the identity. */
#pragma once

#include "core/cpu.h"
#include "core/lanes.h"
#include "core/mat4.h"

/* Where each channel starts within a block. */
enum { POSE_POSITION = 0, POSE_ROTATION = 3, POSE_SCALE = 7 };
enum { POSE_CHANNEL_COUNT = 3 };

typedef struct PoseBlock {
    Lanes rows[TRS_FLOATS];
} PoseBlock;

/* For each channel of a block, the bones that a clip has keys for. */
typedef struct KeyedBlock {
    LaneMask position, rotation, scale;
} KeyedBlock;

/* From a bone's space to its skeleton's. The fourth number of each column is zero. */
typedef struct BoneMatrix {
    HalfLanes columns[4];
} BoneMatrix;

typedef struct PoseLayer {
    const PoseBlock *pose;
    const KeyedBlock *keyed;
    const float *mask; /* a factor of the weight for each bone, or NULL */
    float weight;
    bool additive;
} PoseLayer;

static inline Trs pose_get(const PoseBlock *pose, int bone)
{
    const Lanes *rows = pose[bone / LANE_COUNT].rows;
    const int lane = bone % LANE_COUNT;
    const Lanes *t = rows + POSE_POSITION, *q = rows + POSE_ROTATION, *s = rows + POSE_SCALE;
    return (Trs){{t[0][lane], t[1][lane], t[2][lane]},
                 {q[0][lane], q[1][lane], q[2][lane], q[3][lane]},
                 {s[0][lane], s[1][lane], s[2][lane]}};
}

static inline void pose_set_floats(PoseBlock *pose, int bone, const float floats[TRS_FLOATS])
{
    for (int row = 0; row < TRS_FLOATS; row++)
        pose[bone / LANE_COUNT].rows[row][bone % LANE_COUNT] = floats[row];
}

typedef struct PoseTable PoseTable;

/* Sets every bone: from the table where it has keys, holding its ends, and otherwise from `rest`. */
KERNEL_DECLARE(void, pose_sample, (PoseBlock * pose, const PoseTable *table, const PoseBlock *rest, double time));

/* Moves `pose` toward `other`, rotations along the shorter arc. Weights are from 0 to 1. */
KERNEL_DECLARE(void, pose_blend, (PoseBlock * pose, const PoseBlock *other, int bone_count, float weight));
KERNEL_DECLARE(void, pose_layer, (PoseBlock * pose, const PoseLayer *layer, int bone_count));

/* The matrices of the bones from `first_block` on; earlier ones are current. matrices[-1] is the identity, which is
 * the parent of the roots. */
KERNEL_DECLARE(void, pose_matrices,
               (BoneMatrix * matrices, const PoseBlock *pose, const int *parents, int first_block, int bone_count));
