#include "anim/pose_block.h"

#include "core/memory.h"

bool pose_blocks_reserve(PoseBlock **blocks, int *capacity, int bone_count, Error *error)
{
    if (*blocks && lanes_needed(bone_count) <= *capacity)
        return true;
    const int count = int_max(lanes_needed(bone_count), 2 * *capacity);
    PoseBlock *larger = NEW_ALIGNED(PoseBlock, count, error);
    if (!larger)
        return false;
    for (int block = *capacity; block < count; block++)
        for (int row = POSE_SCALE - 1; row < TRS_FLOATS; row++) /* the identity's w, and its scale */
            larger[block].rows[row] = lanes_splat(1);
    if (*blocks)
        memcpy(larger, *blocks, (size_t)*capacity * sizeof(PoseBlock));
    free(*blocks);
    *blocks = larger;
    *capacity = count;
    return true;
}

void pose_blocks_set(PoseBlock *blocks, int bone, Trs local)
{
    float floats[TRS_FLOATS];
    trs_to_floats(local, floats);
    pose_blocks_set_floats(blocks, bone, floats);
}
