/* The structure-of-arrays layout of a pose: bone i is lane i % 8 of block i / 8. Lanes past the last bone hold the
 * identity. */
#pragma once

#include "core/error.h"
#include "core/lanes.h"
#include "core/mat4.h"

/* Where each channel starts within a block. */
enum { POSE_POSITION = 0, POSE_ROTATION = 3, POSE_SCALE = 7 };
enum { POSE_CHANNEL_COUNT = 3 };

typedef struct PoseBlock {
    Lanes rows[TRS_FLOATS];
} PoseBlock;

/* Makes room for so many bones; new ones are the identity. `*blocks` is not NULL afterwards, even for none. */
bool pose_blocks_reserve(PoseBlock **blocks, int *capacity, int bone_count, Error *error);

/* Whether it is 1 along every axis, once it is rounded to floats. */
static inline bool scale_is_unit(Vec3 scale)
{
    return (float)scale.x == 1 && (float)scale.y == 1 && (float)scale.z == 1;
}

/* Rounds to floats. */
void pose_blocks_set(PoseBlock *blocks, int bone, Trs local);

static inline void pose_blocks_set_floats(PoseBlock *blocks, int bone, const float floats[TRS_FLOATS])
{
    for (int row = 0; row < TRS_FLOATS; row++)
        blocks[bone / LANE_COUNT].rows[row][bone % LANE_COUNT] = floats[row];
}

/* For each channel of a block, the bones that a clip has keys for. */
typedef struct KeyedBlock {
    LaneMask position, rotation, scale;
} KeyedBlock;

/* From a bone's space to model space: the upper three rows of a 4x4 matrix. */
typedef struct BoneMatrix {
    HalfLanes rows[3];
} BoneMatrix;

static const BoneMatrix bone_matrix_identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/* A pose to be blended over another, or added to it. */
typedef struct PoseLayer {
    const PoseBlock *blocks;
    const KeyedBlock *keyed; /* the channels that it changes */
    const float *mask;       /* a factor of the weight for each bone, or NULL */
    float weight;
    bool additive;
    bool scaled; /* it has keys of scale */
} PoseLayer;
