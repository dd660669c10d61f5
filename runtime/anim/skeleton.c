/* A skeleton's storage, its pose, and the world transforms that follow from it. */
#include "anim/skeleton_state.h"

#include "core/memory.h"

static void pose_set(PoseBlock *pose, int bone, Trs trs)
{
    float floats[TRS_FLOATS];
    trs_to_floats(trs, floats);
    pose_set_floats(pose, bone, floats);
}

static size_t pose_size(const Skeleton *skeleton)
{
    return (size_t)lanes_needed(skeleton->bone_count) * sizeof(PoseBlock);
}

static bool reserve_bones(Skeleton *skeleton, int bone_count, Error *error)
{
    if (skeleton->pose && lanes_needed(bone_count) <= skeleton->block_capacity)
        return true;
    const int blocks = int_max(lanes_needed(bone_count), 2 * skeleton->block_capacity), bones = blocks * LANE_COUNT;
    const size_t size =
        2 * (size_t)blocks * sizeof(PoseBlock) + (size_t)(bones + 1) * sizeof(BoneMatrix) + (size_t)bones * sizeof(int);
    PoseBlock *pose = memory_new_aligned(size, 1, error);
    if (!pose)
        return false;
    PoseBlock *rest = pose + blocks;
    BoneMatrix *matrices = (BoneMatrix *)(rest + blocks) + 1;
    int *parents = (int *)(matrices + bones);

    for (int block = 0; block < 2 * blocks; block++)
        for (int row = POSE_SCALE - 1; row < TRS_FLOATS; row++) /* w, and the scale */
            pose[block].rows[row] = lanes_splat(1);
    matrices[-1] = (BoneMatrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 0}}};
    if (skeleton->pose) {
        memcpy(pose, skeleton->pose, pose_size(skeleton));
        memcpy(rest, skeleton->rest, pose_size(skeleton));
        memcpy(parents, skeleton->parents, (size_t)skeleton->bone_count * sizeof(int));
        free(skeleton->pose);
    }
    skeleton->pose = pose;
    skeleton->rest = rest;
    skeleton->matrices = matrices;
    skeleton->parents = parents;
    skeleton->block_capacity = blocks;
    skeleton->current_blocks = 0;
    return true;
}

/* Always leaves room for one, so that the array is never NULL. */
static bool reserve_morphs(Skeleton *skeleton, int more, Error *error)
{
    return RESERVE(skeleton->morphs, skeleton->morph_capacity, int_max(skeleton->morph_count + more, 1), error);
}

/* Takes on the bones and morph targets that the rig has gained, for which there is room. */
static void catch_up(Skeleton *skeleton)
{
    const Rig *rig = skeleton->rig;
    skeleton_touch(skeleton, skeleton->bone_count);
    for (int i = skeleton->bone_count; i < rig->bone_count; i++) {
        const Bone *bone = &rig->bones[i];
        pose_set(skeleton->pose, i, bone->rest);
        pose_set(skeleton->rest, i, bone->rest);
        skeleton->parents[i] = bone->parent;
        skeleton->bone_names = hash_chain(skeleton->bone_names, hash_bytes(bone->name, strlen(bone->name)));
    }
    skeleton->bone_count = rig->bone_count;
    for (int i = rig->part_count - 1; i >= 0 && skeleton->morph_count < rig->morph_count; i--) {
        const Part *part = &rig->parts[i];
        for (int morph = 0; part->first_morph >= skeleton->morph_count && morph < part->mesh->morph_count; morph++)
            skeleton->morphs[part->first_morph + morph] = part->mesh->morphs[morph].weight;
    }
    skeleton->morph_count = rig->morph_count;
}

Skeleton *skeleton_new(Rig *rig, const Host *host, Error *error)
{
    Skeleton *skeleton = NEW_ALIGNED(Skeleton, 1, error);
    if (!skeleton)
        return NULL;
    skeleton->rig = rig_retain(rig);
    skeleton->host = host;
    skeleton_place(skeleton, TRS_IDENTITY);
    if (!reserve_bones(skeleton, rig->bone_count, error) || !reserve_morphs(skeleton, rig->morph_count, error)) {
        skeleton_free(skeleton);
        return NULL;
    }
    catch_up(skeleton);
    return skeleton;
}

Skeleton *skeleton_clone(const Skeleton *skeleton, Error *error)
{
    Skeleton *clone = skeleton_new(skeleton->rig, skeleton->host, error);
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
    free(skeleton->pose);
    free(skeleton->morphs);
    free(skeleton->scratch);
    free(skeleton->ik.limits);
    free(skeleton);
}

void archive_skeleton_state(Archive *archive, Skeleton *skeleton)
{
    ARCHIVE(archive, skeleton->placement);
    archive_bytes(archive, skeleton->pose, pose_size(skeleton));
    archive_bytes(archive, skeleton->morphs, (size_t)skeleton->morph_count * sizeof(float));
    ARCHIVE(archive, skeleton->ik.refused);
    ARCHIVE(archive, skeleton->ik.stretched);
    ARCHIVE(archive, skeleton->ik.limits_size);
    archive_array(archive, (void *)&skeleton->ik.limits, skeleton->ik.limits_size, 1);
    if (archive_is_restoring(archive)) {
        skeleton_place(skeleton, skeleton->placement);
        skeleton_touch(skeleton, 0);
    }
}

Rig *skeleton_rig(const Skeleton *skeleton)
{
    return skeleton->rig;
}

bool skeleton_add_bone(Skeleton *skeleton, const char *name, int parent, Trs rest, Mesh *mesh, Error *error)
{
    const int bone = skeleton->bone_count;
    const bool ok =
        reserve_bones(skeleton, bone + 1, error) && reserve_morphs(skeleton, mesh ? mesh->morph_count : 0, error) &&
        rig_make_writable(&skeleton->rig, error) && rig_add_bone(skeleton->rig, name, parent, rest, error) &&
        (!mesh || rig_add_part(skeleton->rig, mesh, NULL, bone, error));
    catch_up(skeleton);
    return ok;
}

bool skeleton_add_skinned_part(Skeleton *skeleton, Mesh *mesh, Skin *skin, Error *error)
{
    /* Morph keys need a bone to be addressed to. */
    const int bone = mesh->morph_count > 0 ? 0 : NO_BONE;
    const bool ok = reserve_morphs(skeleton, mesh->morph_count, error) && rig_make_writable(&skeleton->rig, error) &&
                    rig_add_part(skeleton->rig, mesh, skin, bone, error);
    catch_up(skeleton);
    return ok;
}

static Part *edit_part(Skeleton *skeleton, int part, Error *error)
{
    skeleton->revision++;
    return rig_make_writable(&skeleton->rig, error) ? &skeleton->rig->parts[part] : NULL;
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

void *skeleton_scratch(Skeleton *skeleton, size_t size, Error *error)
{
    if (!skeleton->scratch || size > skeleton->scratch_size) {
        free(skeleton->scratch);
        skeleton->scratch = memory_new_aligned(size, 1, error);
        skeleton->scratch_size = size;
    }
    return skeleton->scratch;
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
    skeleton->revision++;
}

Trs skeleton_local(const Skeleton *skeleton, int bone)
{
    Trs local = pose_get(skeleton->pose, bone);
    local.rotation = quat_normalize(local.rotation);
    return local;
}

void skeleton_set_local(Skeleton *skeleton, int bone, Trs local)
{
    pose_set(skeleton->pose, bone, local);
    skeleton_touch(skeleton, bone);
}

void skeleton_rest_morphs(const Skeleton *skeleton, float *weights)
{
    const Rig *rig = skeleton->rig;
    for (const Part *part = rig->parts; rig->morph_count > 0 && part < rig->parts + rig->part_count; part++)
        for (int morph = 0; morph < part->mesh->morph_count; morph++)
            weights[part->first_morph + morph] = part->mesh->morphs[morph].weight;
}

void skeleton_rest(Skeleton *skeleton)
{
    memcpy(skeleton->pose, skeleton->rest, pose_size(skeleton));
    skeleton_rest_morphs(skeleton, skeleton->morphs);
    skeleton_touch(skeleton, 0);
}

float *skeleton_morphs(Skeleton *skeleton)
{
    return skeleton->morphs;
}

void skeleton_set_morph(Skeleton *skeleton, int morph, double weight)
{
    skeleton->morphs[morph] = (float)weight;
    skeleton->revision++;
}

void skeleton_get_pose(const Skeleton *skeleton, float *floats)
{
    for (int bone = 0; bone < skeleton->bone_count; bone++)
        for (int row = 0; row < TRS_FLOATS; row++)
            *floats++ = skeleton->pose[bone / LANE_COUNT].rows[row][bone % LANE_COUNT];
}

void skeleton_set_pose(Skeleton *skeleton, const float *floats)
{
    for (int bone = 0; bone < skeleton->bone_count; bone++, floats += TRS_FLOATS)
        pose_set_floats(skeleton->pose, bone, floats);
    skeleton_touch(skeleton, 0);
}

void skeleton_copy_pose(Skeleton *skeleton, const Skeleton *source)
{
    memcpy(skeleton->pose, source->pose, pose_size(source));
    memcpy(skeleton->morphs, source->morphs, (size_t)source->morph_count * sizeof(float));
    skeleton->placement = source->placement;
    skeleton->placement_matrix = source->placement_matrix;
    skeleton_touch(skeleton, 0);
}

/* Reading a stale matrix brings all of them up to date. */
static const BoneMatrix *current_matrix(Skeleton *skeleton, int bone)
{
    if (bone >= skeleton->current_blocks * LANE_COUNT) {
        KERNEL_FOR(skeleton_simd(skeleton), pose_matrices)
        (skeleton->matrices, skeleton->pose, skeleton->parents, skeleton->current_blocks, skeleton->bone_count);
        skeleton->current_blocks = lanes_needed(skeleton->bone_count);
    }
    return &skeleton->matrices[bone];
}

static Vec3 placed_column(const Skeleton *skeleton, HalfLanes column)
{
    return mat4_direction(&skeleton->placement_matrix, (Vec3){column[0], column[1], column[2]});
}

Mat4 skeleton_world_offset(Skeleton *skeleton, int bone)
{
    const BoneMatrix *matrix = current_matrix(skeleton, bone);
    const Vec3 x = placed_column(skeleton, matrix->columns[0]), y = placed_column(skeleton, matrix->columns[1]);
    const Vec3 z = placed_column(skeleton, matrix->columns[2]), t = placed_column(skeleton, matrix->columns[3]);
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
    return vec3_add(placed_column(skeleton, current_matrix(skeleton, bone)->columns[3]),
                    skeleton->placement.translation);
}

void skeleton_joints(Skeleton *skeleton, Float3 *joints)
{
    for (int bone = 0; bone < skeleton->bone_count; bone++)
        joints[bone] = float3_from_vec3(skeleton_joint(skeleton, bone));
}

/* A rotation in a child's space, carried through the parent's mirrors and then its rotation. */
static Quat lift_rotation(Quat rotation, const Trs *parent)
{
    const bool x = parent->scale.x < 0, y = parent->scale.y < 0, z = parent->scale.z < 0;
    const Quat mirrored = {y != z ? -rotation.x : rotation.x, x != z ? -rotation.y : rotation.y,
                           x != y ? -rotation.z : rotation.z, rotation.w};
    return quat_mul(parent->rotation, mirrored);
}

Quat skeleton_orientation(Skeleton *skeleton, int bone)
{
    Quat rotation = QUAT_IDENTITY;
    for (; bone != NO_BONE; bone = skeleton->parents[bone]) {
        const Trs local = pose_get(skeleton->pose, bone);
        rotation = lift_rotation(rotation, &local);
    }
    return quat_normalize(lift_rotation(rotation, &skeleton->placement));
}
