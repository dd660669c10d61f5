/* A skeleton's storage, its pose, and the world transforms that follow from it. */
#include "anim/skeleton.h"

#include "anim/human_bones.h"
#include "anim/prefetch.h"
#include "anim/skeleton_state.h"
#include "core/memory.h"

/* An orientation is multiplied out through at most this many bones, and starts from a cached one above those. So those
 * of a long chain cost the same each, and a character never fills the cache. */
enum { MOST_BONES_WALKED = 32 };

/* Records that the pose has changed, in no bone before this one. */
static void invalidate_from(Skeleton *skeleton, int bone)
{
    skeleton->revision++;
    skeleton->current_matrices = int_min(skeleton->current_matrices, bone);
    skeleton->current_orientations = int_min(skeleton->current_orientations, bone);
}

/* Its pose, for a caller that changes the bones. */
static Pose *edit_pose(Skeleton *skeleton)
{
    skeleton_settle_past(skeleton);
    return &skeleton->pose;
}

/* Makes room for more bones and morph targets than the rig has. */
static bool reserve(Skeleton *skeleton, int more_bones, int more_morphs, Error *error)
{
    const int bone_count = skeleton->rig->bone_count + more_bones;
    const int morph_count = skeleton->rig->morph_count + more_morphs;
    if (!pose_reserve(edit_pose(skeleton), bone_count, morph_count, error) ||
        !pose_sampler_reserve(&skeleton->sampler, morph_count, error))
        return false;
    if (bone_count <= skeleton->matrix_capacity)
        return true;
    const int capacity = skeleton->pose.block_capacity * LANE_COUNT;
    if (capacity > MOST_BONES_WALKED) {
        Trs *orientations = NEW(Trs, capacity, error);
        if (!orientations)
            return false;
        free(skeleton->orientations);
        skeleton->orientations = orientations;
        skeleton->current_orientations = 0;
    }
    BoneMatrix *matrices = NEW_ALIGNED(BoneMatrix, capacity, error);
    if (!matrices)
        return false;
    free(skeleton->matrices);
    skeleton->matrices = matrices;
    skeleton->matrix_capacity = capacity;
    skeleton->current_matrices = 0;
    return true;
}

/* Follows an edit of the rig, which may have copied it. There is room for whatever it has gained. */
static void follow_rig(Skeleton *skeleton)
{
    invalidate_from(skeleton, skeleton->pose.bone_count);
    skeleton->ik.knows_human = false;
    pose_extend(&skeleton->pose, skeleton->rig);
    pose_sampler_extend(&skeleton->sampler, skeleton->rig);
}

Skeleton *skeleton_new(Rig *rig, const Host *host, Error *error)
{
    Skeleton *skeleton = NEW_ALIGNED(Skeleton, 1, error);
    if (!skeleton)
        return NULL;
    skeleton->rig = rig_retain(rig);
    skeleton->sampler.host = host;
    skeleton_place(skeleton, TRS_IDENTITY);
    if (!reserve(skeleton, 0, 0, error)) {
        skeleton_free(skeleton);
        return NULL;
    }
    follow_rig(skeleton);
    return skeleton;
}

Skeleton *skeleton_clone(const Skeleton *skeleton, Error *error)
{
    Skeleton *clone = skeleton_new(skeleton->rig, skeleton->sampler.host, error);
    if (!clone)
        return NULL;
    skeleton_copy_pose(clone, skeleton);
    const IkState *ik = &skeleton->ik;
    clone->ik = *ik;
    if (ik->limits && !(clone->ik.limits = memory_copy(ik->limits, ik->limits_size, 1, error))) {
        skeleton_free(clone);
        return NULL;
    }
    return clone;
}

void skeleton_free(Skeleton *skeleton)
{
    if (!skeleton)
        return;
    rig_release(skeleton->rig);
    pose_free(&skeleton->pose);
    pose_free(&skeleton->past[0]);
    pose_free(&skeleton->past[1]);
    pose_sampler_free(&skeleton->sampler);
    free(skeleton->matrices);
    free(skeleton->orientations);
    free(skeleton->scratch);
    free(skeleton->ik.limits);
    free(skeleton);
}

void archive_skeleton_state(Archive *archive, Skeleton *skeleton)
{
    ARCHIVE(archive, skeleton->placement);
    archive_pose(archive, edit_pose(skeleton));
    ARCHIVE(archive, skeleton->ik.refused);
    ARCHIVE(archive, skeleton->ik.stretched);
    ARCHIVE(archive, skeleton->ik.limits_size);
    archive_array(archive, (void *)&skeleton->ik.limits, skeleton->ik.limits_size, 1);
    if (archive_is_restoring(archive)) {
        skeleton_place(skeleton, skeleton->placement);
        invalidate_from(skeleton, 0);
    }
}

Rig *skeleton_rig(const Skeleton *skeleton)
{
    return skeleton->rig;
}

bool skeleton_add_bone(Skeleton *skeleton, const char *name, int parent, Trs rest, Mesh *mesh, Error *error)
{
    const int bone = skeleton->pose.bone_count;
    const bool ok = reserve(skeleton, 1, mesh ? mesh->morph_count : 0, error) &&
                    rig_make_writable(&skeleton->rig, error) &&
                    rig_add_bone(skeleton->rig, name, parent, rest, error) &&
                    (!mesh || rig_add_part(skeleton->rig, mesh, NULL, bone, error));
    follow_rig(skeleton);
    return ok;
}

bool skeleton_add_skinned_part(Skeleton *skeleton, Mesh *mesh, Skin *skin, Error *error)
{
    /* Morph keys need a bone to be addressed to. */
    const int bone = mesh->morph_count > 0 ? 0 : NO_BONE;
    const bool ok = reserve(skeleton, 0, mesh->morph_count, error) && rig_make_writable(&skeleton->rig, error) &&
                    rig_add_part(skeleton->rig, mesh, skin, bone, error);
    follow_rig(skeleton);
    return ok;
}

static Part *edit_part(Skeleton *skeleton, int part, Error *error)
{
    if (!rig_make_writable(&skeleton->rig, error))
        return NULL;
    follow_rig(skeleton);
    return &skeleton->rig->parts[part];
}

bool skeleton_replace_skin(Skeleton *skeleton, int part, Skin *skin, Error *error)
{
    Part *edited = edit_part(skeleton, part, error);
    if (!edited)
        return false;
    skin_retain(skin);
    skin_release(edited->skin);
    edited->skin = skin;
    return true;
}

Mesh **skeleton_edit_mesh(Skeleton *skeleton, int part, Error *error)
{
    Part *edited = edit_part(skeleton, part, error);
    return edited ? &edited->mesh : NULL;
}

bool skeleton_set_human_bones(Skeleton *skeleton, const HumanBones *human, Error *error)
{
    const bool ok = rig_make_writable(&skeleton->rig, error) && rig_set_human_bones(skeleton->rig, human, error);
    follow_rig(skeleton);
    return ok;
}

uint64_t skeleton_revision(const Skeleton *skeleton)
{
    return skeleton->revision;
}

IkState *skeleton_ik(Skeleton *skeleton)
{
    return &skeleton->ik;
}

Trs skeleton_placement(const Skeleton *skeleton)
{
    return skeleton->placement;
}

void skeleton_place(Skeleton *skeleton, Trs placement)
{
    skeleton->placement = placement;
    skeleton->placement_matrix = mat4_compose(placement);
    skeleton->current_orientations = 0;
    skeleton->revision++;
}

const Pose *skeleton_pose(const Skeleton *skeleton)
{
    return &skeleton->pose;
}

void skeleton_assign_pose(Skeleton *skeleton, const Pose *pose)
{
    pose_copy(edit_pose(skeleton), pose);
    invalidate_from(skeleton, 0);
}

Trs skeleton_local(const Skeleton *skeleton, int bone)
{
    return pose_local(&skeleton->pose, bone);
}

void skeleton_set_local(Skeleton *skeleton, int bone, Trs local)
{
    pose_set_local(edit_pose(skeleton), bone, local);
    invalidate_from(skeleton, bone);
}

void skeleton_rest(Skeleton *skeleton)
{
    pose_rest(edit_pose(skeleton), &skeleton->sampler);
    invalidate_from(skeleton, 0);
}

float *skeleton_morphs(Skeleton *skeleton)
{
    return skeleton->pose.morphs;
}

void skeleton_set_morph(Skeleton *skeleton, int morph, double weight)
{
    skeleton->pose.morphs[morph] = (float)weight;
    skeleton->revision++;
}

void skeleton_get_pose(const Skeleton *skeleton, float *floats)
{
    pose_to_floats(&skeleton->pose, floats);
}

void skeleton_set_pose(Skeleton *skeleton, const float *floats)
{
    pose_from_floats(edit_pose(skeleton), floats);
    invalidate_from(skeleton, 0);
}

void skeleton_copy_pose(Skeleton *skeleton, const Skeleton *source)
{
    skeleton_assign_pose(skeleton, &source->pose);
    skeleton->placement = source->placement;
    skeleton->placement_matrix = source->placement_matrix;
}

/* A crowd does not fit the nearer caches, and these runs are too short for the hardware prefetcher. */
LANES_INLINE void prefetch_pose(const Skeleton *skeleton)
{
    const Pose *pose = &skeleton->pose;
    prefetch(&skeleton->placement_matrix, sizeof(Mat4) + sizeof(Trs));
    for (const PoseBlock *block = pose->blocks; block < pose->blocks + lanes_needed(pose->bone_count); block++) {
        prefetch(block, POSE_SCALE * sizeof(Lanes));
        if (pose->scaled)
            __builtin_prefetch(&block->rows[TRS_FLOATS - 1]);
    }
}

bool skeleton_mix(Skeleton *skeleton, const ClipSample *samples, int count, Error *error)
{
    if (skeleton->owes_past)
        pose_swap_bones(&skeleton->pose, &skeleton->past[0]);
    prefetch_pose(skeleton);
    if (!pose_mix(&skeleton->pose, &skeleton->sampler, samples, count, error)) {
        if (skeleton->owes_past)
            pose_swap_bones(&skeleton->pose, &skeleton->past[0]);
        return false;
    }
    skeleton->owes_past = false;
    invalidate_from(skeleton, 0);
    return true;
}

bool skeleton_apply(Skeleton *skeleton, Clip *clip, double time, Error *error)
{
    return skeleton_mix(skeleton, &(ClipSample){clip, time, 1}, 1, error);
}

bool skeleton_layer(Skeleton *skeleton, const ClipSample *sample, const float *mask, bool additive, Error *error)
{
    if (!pose_layer(edit_pose(skeleton), &skeleton->sampler, sample, mask, additive, error))
        return false;
    invalidate_from(skeleton, 0);
    return true;
}

/* Reading a stale matrix brings all of them up to date. */
static const BoneMatrix *current_matrix(Skeleton *skeleton, int bone)
{
    if (bone >= skeleton->current_matrices) {
        pose_to_model_space(&skeleton->pose, skeleton->rig, skeleton->current_matrices,
                            pose_sampler_simd(&skeleton->sampler), skeleton->matrices);
        skeleton->current_matrices = skeleton->pose.bone_count;
    }
    return bone == NO_BONE ? &bone_matrix_identity : &skeleton->matrices[bone];
}

static inline Vec3 placed_column(const Skeleton *skeleton, const BoneMatrix *matrix, int column)
{
    return mat4_direction(&skeleton->placement_matrix, bone_matrix_column(matrix, column));
}

Mat4 skeleton_world_offset(Skeleton *skeleton, int bone)
{
    const BoneMatrix *matrix = current_matrix(skeleton, bone);
    const Vec3 x = placed_column(skeleton, matrix, 0), y = placed_column(skeleton, matrix, 1);
    const Vec3 z = placed_column(skeleton, matrix, 2), t = placed_column(skeleton, matrix, 3);
    return (Mat4){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
}

Mat4 skeleton_world(Skeleton *skeleton, int bone)
{
    Mat4 world = skeleton_world_offset(skeleton, bone);
    for (int i = 12; i < 15; i++) /* the translation */
        world.m[i] += skeleton->placement_matrix.m[i];
    return world;
}

Vec3 skeleton_joint(Skeleton *skeleton, int bone)
{
    return vec3_add(placed_column(skeleton, current_matrix(skeleton, bone), 3), skeleton->placement.translation);
}

void skeleton_joints(Skeleton *skeleton, Float3 *joints)
{
    for (int bone = 0; bone < skeleton->pose.bone_count; bone++)
        joints[bone] = float3_from_vec3(skeleton_joint(skeleton, bone));
}

static const Trs *cached_orientation(Skeleton *skeleton, int bone)
{
    for (; skeleton->current_orientations <= bone; skeleton->current_orientations++) {
        const int next = skeleton->current_orientations, parent = skeleton->rig->bones[next].parent;
        const Trs *above = parent == NO_BONE ? &skeleton->placement : &skeleton->orientations[parent];
        const Vec3 outer = above->scale, inner = pose_local(&skeleton->pose, next).scale;
        skeleton->orientations[next] =
            (Trs){.rotation = pose_orientation_below(&skeleton->pose, skeleton->rig, next, parent, above),
                  .scale = {(outer.x < 0) != (inner.x < 0) ? -1 : 1, (outer.y < 0) != (inner.y < 0) ? -1 : 1,
                            (outer.z < 0) != (inner.z < 0) ? -1 : 1}};
    }
    return bone == NO_BONE ? &skeleton->placement : &skeleton->orientations[bone];
}

Quat skeleton_orientation(Skeleton *skeleton, int bone)
{
    int ancestor = bone;
    for (int i = 0; i < MOST_BONES_WALKED && ancestor != NO_BONE; i++)
        ancestor = skeleton->rig->bones[ancestor].parent;
    return pose_orientation_below(&skeleton->pose, skeleton->rig, bone, ancestor,
                                  cached_orientation(skeleton, ancestor));
}
