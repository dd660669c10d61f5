/* The SIMD loops behind pose.h and pose_sampler.h. Without `scales`, every scale is known to be 1, and those rows are
 * neither read nor written. */
#pragma once

#include "anim/pose_layout.h"
#include "anim/pose_table.h"
#include "core/cpu.h"

/* Sets every bone: from the table where it has keys, holding its ends, and otherwise from `rest`. */
KERNEL_DECLARE(void, blocks_sample,
               (PoseBlock * pose, const PoseTable *table, const PoseBlock *rest, double time, bool scales));

/* Moves `pose` toward `other`, rotations along the shorter arc. Weights are from 0 to 1. */
KERNEL_DECLARE(void, blocks_blend,
               (PoseBlock * pose, const PoseBlock *other, int bone_count, float weight, bool scales));
KERNEL_DECLARE(void, blocks_layer, (PoseBlock * pose, const PoseLayer *layer, int bone_count));

/* The model-space matrices of the bones from `first_block` on; earlier ones are current. */
KERNEL_DECLARE(void, blocks_to_matrices,
               (BoneMatrix * matrices, const PoseBlock *pose, const BoneLink *links, int first_block, int bone_count,
                bool scales));
