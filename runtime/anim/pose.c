/* A pose's storage, blending, and forward kinematics. The loops over blocks are those of pose_kernel.h. */
#include "anim/pose.h"

#include "anim/pose_kernel.h"
#include "core/memory.h"

static size_t blocks_size(const Pose *pose)
{
    return (size_t)lanes_needed(pose->bone_count) * sizeof(PoseBlock);
}

bool pose_init(Pose *pose, const Rig *rig, Error *error)
{
    *pose = (Pose){0};
    if (!pose_reserve(pose, rig->bone_count, rig->morph_count, error)) {
        pose_free(pose);
        return false;
    }
    pose_extend(pose, rig);
    return true;
}

void pose_free(Pose *pose)
{
    free(pose->blocks);
    free(pose->morphs);
    *pose = (Pose){0};
}

/* Neither array is NULL afterwards, even where it is empty. */
bool pose_reserve(Pose *pose, int bone_count, int morph_count, Error *error)
{
    return RESERVE(pose->morphs, pose->morph_capacity, int_max(morph_count, 1), error) &&
           pose_blocks_reserve(&pose->blocks, &pose->block_capacity, bone_count, error);
}

void pose_extend_morphs(float *morphs, int known, const Rig *rig)
{
    for (int i = rig->part_count - 1; i >= 0 && known < rig->morph_count; i--) {
        const Part *part = &rig->parts[i];
        for (int morph = 0; part->first_morph >= known && morph < part->mesh->morph_count; morph++)
            morphs[part->first_morph + morph] = part->mesh->morphs[morph].weight;
    }
}

void pose_extend(Pose *pose, const Rig *rig)
{
    for (int bone = pose->bone_count; bone < rig->bone_count; bone++)
        pose_set_local(pose, bone, rig->bones[bone].rest);
    pose->bone_count = rig->bone_count;
    pose_extend_morphs(pose->morphs, pose->morph_count, rig);
    pose->morph_count = rig->morph_count;
}

void pose_copy_bones(Pose *pose, const Pose *source)
{
    pose->scaled = source->scaled;
    memmove(pose->blocks, source->blocks, blocks_size(source));
}

void pose_copy(Pose *pose, const Pose *source)
{
    pose_copy_bones(pose, source);
    memmove(pose->morphs, source->morphs, (size_t)source->morph_count * sizeof(float));
}

void pose_swap_bones(Pose *a, Pose *b)
{
    const Pose was = *a;
    a->blocks = b->blocks;
    a->block_capacity = b->block_capacity;
    a->scaled = b->scaled;
    b->blocks = was.blocks;
    b->block_capacity = was.block_capacity;
    b->scaled = was.scaled;
}

void archive_pose(Archive *archive, Pose *pose)
{
    pose->scaled |= archive_is_restoring(archive);
    archive_bytes(archive, pose->blocks, blocks_size(pose));
    archive_bytes(archive, pose->morphs, (size_t)pose->morph_count * sizeof(float));
}

void pose_set_local(Pose *pose, int bone, Trs local)
{
    pose->scaled |= !scale_is_unit(local.scale);
    pose_blocks_set(pose->blocks, bone, local);
}

void pose_to_floats(const Pose *pose, float *floats)
{
    for (int bone = 0; bone < pose->bone_count; bone++)
        for (int row = 0; row < TRS_FLOATS; row++)
            *floats++ = pose->blocks[bone / LANE_COUNT].rows[row][bone % LANE_COUNT];
}

void pose_from_floats(Pose *pose, const float *floats)
{
    pose->scaled = true;
    for (int bone = 0; bone < pose->bone_count; bone++, floats += TRS_FLOATS)
        pose_blocks_set_floats(pose->blocks, bone, floats);
}

static bool interpolates(float weight)
{
    return weight >= 0 && weight <= 1;
}

static Trs trs_added(Trs under, Trs difference)
{
    return (Trs){vec3_add(under.translation, difference.translation), quat_mul(under.rotation, difference.rotation),
                 vec3_mul(under.scale, difference.scale)};
}

/* As blocks_layer, for a weight outside 0 to 1, where the kernels' slerp does not hold. With no `keyed`, every channel
 * counts. */
static void extrapolate(Pose *pose, const PoseLayer *layer)
{
    for (int bone = 0; bone < pose->bone_count; bone++) {
        const double weight = (double)layer->weight * (layer->mask ? layer->mask[bone] : 1);
        if (weight == 0)
            continue;
        const Trs under = pose_block_get(pose->blocks, bone), over = pose_block_get(layer->blocks, bone);
        const Trs moved =
            layer->additive ? trs_added(under, trs_blend(TRS_IDENTITY, over, weight)) : trs_blend(under, over, weight);
        const KeyedBlock *keyed = layer->keyed ? &layer->keyed[bone / LANE_COUNT] : NULL;
        const int lane = bone % LANE_COUNT;
        pose_set_local(pose, bone,
                       (Trs){!keyed || keyed->position[lane] ? moved.translation : under.translation,
                             !keyed || keyed->rotation[lane] ? quat_normalize(moved.rotation) : under.rotation,
                             !keyed || keyed->scale[lane] ? moved.scale : under.scale});
    }
}

void pose_blend(Pose *pose, const Pose *other, float weight, SimdPath simd)
{
    if (weight == 1) { /* exactly, which a + (b - a) is not */
        pose_copy(pose, other);
        return;
    }
    pose->scaled |= other->scaled;
    if (interpolates(weight))
        KERNEL_FOR(simd, blocks_blend)(pose->blocks, other->blocks, pose->bone_count, weight, pose->scaled);
    else
        extrapolate(pose, &(PoseLayer){.blocks = other->blocks, .weight = weight});
    for (int i = 0; i < pose->morph_count; i++)
        pose->morphs[i] += (other->morphs[i] - pose->morphs[i]) * weight;
}

void pose_apply_layer(Pose *pose, const PoseLayer *layer, SimdPath simd)
{
    pose->scaled |= layer->scaled;
    if (interpolates(layer->weight))
        KERNEL_FOR(simd, blocks_layer)(pose->blocks, layer, pose->bone_count);
    else
        extrapolate(pose, layer);
}

void pose_to_model_space(const Pose *pose, const Rig *rig, int first_bone, SimdPath simd, BoneMatrix *matrices)
{
    KERNEL_FOR(simd, blocks_to_matrices)
    (matrices, pose->blocks, rig->pose_layout->links, first_bone / LANE_COUNT, pose->bone_count, pose->scaled);
}

/* Takes a child's rotation into the space above its parent: reflected by negative scales, then rotated. */
LANES_INLINE Quat rotation_in_parent(Quat rotation, const Trs *parent)
{
    const bool x = parent->scale.x < 0, y = parent->scale.y < 0, z = parent->scale.z < 0;
    const Quat mirrored = {y != z ? -rotation.x : rotation.x, x != z ? -rotation.y : rotation.y,
                           x != y ? -rotation.z : rotation.z, rotation.w};
    return quat_mul(parent->rotation, mirrored);
}

Quat pose_orientation(const Pose *pose, const Rig *rig, int bone, const Trs *placement)
{
    return pose_orientation_below(pose, rig, bone, NO_BONE, placement);
}

Quat pose_orientation_below(const Pose *pose, const Rig *rig, int bone, int ancestor, const Trs *placement)
{
    Quat rotation = QUAT_IDENTITY;
    for (; bone != ancestor; bone = rig->bones[bone].parent) {
        const Trs local = pose_block_get(pose->blocks, bone);
        rotation = rotation_in_parent(rotation, &local);
    }
    return quat_normalize(rotation_in_parent(rotation, placement));
}
