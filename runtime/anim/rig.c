/* Building and sharing rigs and skins. */
#include "anim/rig.h"

#include "anim/human_roles.h"
#include "anim/pose_layout.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/text.h"

Skin *skin_new(int joint_count, int vertex_count, int influence_count, Error *error)
{
    if (joint_count < 1 || vertex_count < 0 || influence_count < 1) {
        error_format(error, "a skin needs at least one joint, and one weight for each vertex");
        return NULL;
    }
    if (!limit_check(joint_count, LIMIT_BONES, "joints", error) ||
        !limit_check(vertex_count, LIMIT_POINTS, "points", error) ||
        !limit_check((int64_t)vertex_count * influence_count, LIMIT_WEIGHTS, "skin weights", error))
        return NULL;
    Skin *skin = NEW(Skin, 1, error);
    if (!skin)
        return NULL;
    *skin = (Skin){
        .references = 1, .joint_count = joint_count, .vertex_count = vertex_count, .influence_count = influence_count};
    const size_t slot_count = (size_t)vertex_count * (size_t)influence_count;
    if ((skin->bones = NEW(int, joint_count, error)) && (skin->inverse_binds = NEW(Mat4, joint_count, error)) &&
        (skin->joints = NEW(uint16_t, slot_count, error)) && (skin->weights = NEW(float, slot_count, error)))
        return skin;
    skin_release(skin);
    return NULL;
}

Skin *skin_retain(Skin *skin)
{
    if (skin)
        skin->references++;
    return skin;
}

void skin_release(Skin *skin)
{
    if (!skin || --skin->references > 0)
        return;
    free(skin->bones);
    free(skin->inverse_binds);
    free(skin->joints);
    free(skin->weights);
    free(skin);
}

Rig *rig_new(Error *error)
{
    Rig *rig = NEW(Rig, 1, error);
    if (!rig)
        return NULL;
    rig->references = 1;
    if ((rig->pose_layout = NEW(PoseLayout, 1, error)) && pose_layout_reserve(rig->pose_layout, 0, error))
        return rig;
    rig_release(rig);
    return NULL;
}

Rig *rig_retain(Rig *rig)
{
    if (rig)
        rig->references++;
    return rig;
}

void rig_release(Rig *rig)
{
    if (!rig || --rig->references > 0)
        return;
    for (int i = 0; i < rig->bone_count; i++)
        free(rig->bones[i].name);
    for (int i = 0; i < rig->part_count; i++) {
        mesh_release(rig->parts[i].mesh);
        skin_release(rig->parts[i].skin);
    }
    names_free(&rig->bone_names);
    pose_layout_free(rig->pose_layout);
    free(rig->human_bones);
    metadata_release(rig->metadata);
    free(rig->bones);
    free(rig->parts);
    free(rig);
}

static bool append_part(Rig *rig, Mesh *mesh, Skin *skin, int bone, Error *error)
{
    if (!RESERVE(rig->parts, rig->part_capacity, rig->part_count + 1, error))
        return false;
    rig->parts[rig->part_count++] = (Part){mesh_retain(mesh), skin_retain(skin), bone, rig->morph_count, false};
    rig->morph_count += mesh->morph_count;
    return true;
}

bool rig_make_writable(Rig **rig, Error *error)
{
    const Rig *shared = *rig;
    if (shared->references > 1) {
        Rig *copy = rig_new(error);
        bool ok = copy != NULL;
        for (int i = 0; ok && i < shared->bone_count; i++)
            ok = rig_add_bone(copy, shared->bones[i].name, shared->bones[i].parent, shared->bones[i].rest, error);
        for (int i = 0; ok && i < shared->part_count; i++)
            ok = append_part(copy, shared->parts[i].mesh, shared->parts[i].skin, shared->parts[i].bone, error);
        for (int i = 0; ok && i < shared->part_count; i++)
            copy->parts[i].hidden = shared->parts[i].hidden;
        if (ok && shared->human_bones)
            ok = (copy->human_bones = memory_copy(shared->human_bones, 1, sizeof(HumanBones), error)) != NULL;
        if (ok)
            copy->metadata = metadata_retain(shared->metadata);
        rig_release(ok ? *rig : copy);
        if (!ok)
            return false;
        *rig = copy;
    }
    (*rig)->hash = (Hash){0};
    return true;
}

bool rig_add_bone(Rig *rig, const char *name, int parent, Trs rest, Error *error)
{
    if (!limit_check(rig->bone_count + 1, LIMIT_BONES, "bones", error))
        return false;
    if (rig_find_bone(rig, name) != NO_BONE)
        return error_set(error, "there is already a bone named \"%s\"", name);
    if (parent < NO_BONE || parent >= rig->bone_count)
        return error_set(error, "the parent of bone \"%s\" is not an earlier bone", name);
    if (!vec3_is_finite(rest.translation) || !vec3_is_finite(rest.scale) ||
        !isfinite(quat_dot(rest.rotation, rest.rotation)))
        return error_set(error, "the rest pose of bone \"%s\" is not finite", name);
    if (!RESERVE(rig->bones, rig->bone_capacity, rig->bone_count + 1, error) ||
        !pose_layout_reserve(rig->pose_layout, rig->bone_count + 1, error))
        return false;
    char *own_name = memory_copy_text(name, error);
    if (!own_name || !names_set(&rig->bone_names, own_name, rig->bone_count, error)) {
        free(own_name);
        return false;
    }
    pose_layout_add(rig->pose_layout, rig->bone_count, name, parent, rest);
    rig->bones[rig->bone_count++] = (Bone){own_name, parent, rest};
    return true;
}

static bool check_skin(const Rig *rig, const Mesh *mesh, const Skin *skin, Error *error)
{
    if (skin->vertex_count != mesh->vertex_count)
        return error_set(error, "the skin has %d vertices, and its mesh %d", skin->vertex_count, mesh->vertex_count);
    for (int joint = 0; joint < skin->joint_count; joint++) {
        if (skin->bones[joint] < 0 || skin->bones[joint] >= rig->bone_count)
            return error_set(error, "joint %d of the skin is not a bone", joint + 1);
        for (int i = 0; i < COUNT_OF(skin->inverse_binds->m); i++)
            if (!isfinite(skin->inverse_binds[joint].m[i]))
                return error_set(error, "the bind matrix of bone \"%s\" is not finite",
                                 rig->bones[skin->bones[joint]].name);
    }
    for (int slot = 0; slot < skin->vertex_count * skin->influence_count; slot++) {
        const int vertex = slot / skin->influence_count;
        if (skin->joints[slot] >= skin->joint_count)
            return error_set(error, "vertex %d follows joint %d, but the skin has %d", vertex + 1,
                             skin->joints[slot] + 1, skin->joint_count);
        if (!isfinite(skin->weights[slot]))
            return error_set(error, "a weight of vertex %d is not finite", vertex + 1);
    }
    return true;
}

bool rig_add_part(Rig *rig, Mesh *mesh, Skin *skin, int bone, Error *error)
{
    if (bone < (skin ? NO_BONE : 0) || bone >= rig->bone_count)
        return error_set(error, "a mesh hangs on a bone that is not there");
    return limit_check((int64_t)rig->morph_count + mesh->morph_count, LIMIT_MORPHS, "morph targets", error) &&
           (!skin || check_skin(rig, mesh, skin, error)) && append_part(rig, mesh, skin, bone, error);
}

int rig_find_bone(const Rig *rig, const char *name)
{
    return names_find(&rig->bone_names, name);
}

bool rig_require_bone(const Rig *rig, const char *name, int *bone, Error *error)
{
    *bone = rig_find_bone(rig, name);
    if (*bone != NO_BONE)
        return true;
    Suggestion suggestion = {.wrong = name};
    for (int i = 0; i < rig->bone_count; i++)
        suggestion_offer(&suggestion, rig->bones[i].name);
    error_format(error, "there is no bone \"%s\"", name);
    return suggestion_append(&suggestion, error);
}

bool rig_is_within(const Rig *rig, int bone, int ancestor)
{
    while (bone > ancestor)
        bone = rig->bones[bone].parent;
    return bone == ancestor;
}

int rig_common_ancestor(const Rig *rig, int a, int b)
{
    while (a != b) {
        if (a > b)
            a = rig->bones[a].parent;
        else
            b = rig->bones[b].parent;
    }
    return a;
}
