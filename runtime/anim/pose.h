/* A pose as a value: the local transform of each bone of a rig, and its morph weights. It holds no reference to a rig
 * or a skeleton, and has no place in the world. Poses that meet in one call are of the same rig, and bones are indexes
 * from 0, which callers have checked. pose_sampler.h fills a pose from clips.
 *
 * A bone's local space is its parent's. Model space is the one above the root bones. */
#pragma once

#include "anim/pose_block.h"
#include "anim/rig.h"
#include "core/archive.h"
#include "core/cpu.h"

/* A zeroed Pose has no bones, and may be freed. */
typedef struct Pose {
    PoseBlock *blocks;
    float *morphs;
    int bone_count, morph_count;
    int block_capacity, morph_capacity;
    bool scaled; /* false only where every scale in the blocks is 1, so that work on those rows can be skipped */
} Pose;

/* The rig's rest pose. A failure leaves nothing to free. */
bool pose_init(Pose *pose, const Rig *rig, Error *error);
void pose_free(Pose *pose);

/* For a rig that grows: the first makes room for these totals, and the second then appends, at rest, the bones and
 * morph targets that the pose lacks. */
bool pose_reserve(Pose *pose, int bone_count, int morph_count, Error *error);
void pose_extend(Pose *pose, const Rig *rig);

/* Writes the rig's morph weights at rest, but for the first `known`. */
void pose_extend_morphs(float *morphs, int known, const Rig *rig);

void pose_copy(Pose *pose, const Pose *source);

/* These leave the morph weights. The second moves no bone in memory. */
void pose_copy_bones(Pose *pose, const Pose *source);
void pose_swap_bones(Pose *a, Pose *b);

/* Restoring fills a pose of the same rig. */
void archive_pose(Archive *archive, Pose *pose);

/* As stored: the rotation is of unit length only to float precision. */
static inline Trs pose_block_get(const PoseBlock *blocks, int bone)
{
    const Lanes *rows = blocks[bone / LANE_COUNT].rows;
    const int lane = bone % LANE_COUNT;
    const Lanes *t = rows + POSE_POSITION, *q = rows + POSE_ROTATION, *s = rows + POSE_SCALE;
    return (Trs){{t[0][lane], t[1][lane], t[2][lane]},
                 {q[0][lane], q[1][lane], q[2][lane], q[3][lane]},
                 {s[0][lane], s[1][lane], s[2][lane]}};
}

/* The rotation is normalised. */
static inline Trs pose_local(const Pose *pose, int bone)
{
    Trs local = pose_block_get(pose->blocks, bone);
    local.rotation = quat_normalize(local.rotation);
    return local;
}

/* Rounds to floats. */
void pose_set_local(Pose *pose, int bone, Trs local);

/* The bones as a bake holds them: TRS_FLOATS for each. */
void pose_to_floats(const Pose *pose, float *floats);
void pose_from_floats(Pose *pose, const float *floats);

/* Moves the bones and morph weights toward `other`'s, rotations by slerp. A weight outside 0 to 1 extrapolates. */
void pose_blend(Pose *pose, const Pose *other, float weight, SimdPath simd);

/* Blends a layer's keyed channels over the bones, or adds them. A weight outside 0 to 1 extrapolates. */
void pose_apply_layer(Pose *pose, const PoseLayer *layer, SimdPath simd);

/* Forward kinematics: writes each bone's model-space matrix. Those before `first_bone` must be up to date already. */
void pose_to_model_space(const Pose *pose, const Rig *rig, int first_bone, SimdPath simd, BoneMatrix *matrices);

/* Columns 0 to 2 are the bone's scaled axes, and 3 is its joint. */
static inline Vec3 bone_matrix_column(const BoneMatrix *matrix, int column)
{
    return (Vec3){matrix->rows[0][column], matrix->rows[1][column], matrix->rows[2][column]};
}

/* The product of the rotations from `placement` down to the bone, each reflected by the negative scales above it. It is
 * a pure rotation under any scale. With the identity as the placement, it is in model space. */
Quat pose_orientation(const Pose *pose, const Rig *rig, int bone, const Trs *placement);
/* The same, where `placement` has the orientation of an ancestor, and the signs of the scales down to it. */
Quat pose_orientation_below(const Pose *pose, const Rig *rig, int bone, int ancestor, const Trs *placement);
