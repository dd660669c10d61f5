#include "sim/collision/skin_collider.h"

#include "core/limit.h"
#include "core/memory.h"

int part_main_bone(const Part *part, int vertex)
{
    const Skin *skin = part->skin;
    if (!skin)
        return part->bone;
    const size_t first = (size_t)vertex * (size_t)skin->influence_count;
    size_t most = first;
    for (size_t i = first + 1; i < first + (size_t)skin->influence_count; i++)
        most = skin->weights[i] > skin->weights[most] ? i : most;
    return skin->bones[skin->joints[most]];
}

int skin_collider_part(const SkinCollider *skin, int vertex)
{
    int part = 0;
    while (skin->first_vertex[part + 1] <= vertex)
        part++;
    return part;
}

static bool excludes(SkinFilter filter, const char *name)
{
    return filter.excludes && filter.excludes(filter.context, name);
}

static bool pose_vertices(const SkinCollider *skin, Skeleton *skeleton, Float3 *vertices, Error *error)
{
    for (int part = 0; part < skeleton_rig(skeleton)->part_count; part++)
        if (skin->first_vertex[part + 1] > skin->first_vertex[part] &&
            !skeleton_part_offsets(skeleton, part, vertices + skin->first_vertex[part], error))
            return false;
    return true;
}

/* A triangle is dropped by making its corners equal. */
static bool list_faces(const Part *part, int first_vertex, bool is_mirrored, const bool *excluded, int32_t (*faces)[3],
                       Error *error)
{
    if (!solid_mesh_weld(part->mesh, first_vertex, faces, error))
        return false;
    for (int i = 0; i < part->mesh->triangle_count; i++) {
        const int32_t a = faces[i][0], b = faces[i][1], c = faces[i][2];
        const int votes = excluded[part_main_bone(part, a - first_vertex)] +
                          excluded[part_main_bone(part, b - first_vertex)] +
                          excluded[part_main_bone(part, c - first_vertex)];
        memcpy(faces[i], (int32_t[]){a, votes > 1 ? a : is_mirrored ? c : b, is_mirrored ? b : c}, sizeof faces[i]);
    }
    return true;
}

static bool measure_depths(SkinCollider *skin, Skeleton *rest, const Float3 *vertices, Arena *arena, Error *error)
{
    const Rig *rig = skeleton_rig(rest);
    ContactMesh *mesh = &skin->solid.surface.mesh;
    double *from_root = ARENA_NEW(arena, double, rig->bone_count, error);
    if (!from_root || !(mesh->depths = ARENA_NEW(&mesh->arena, float, mesh->vertex_count, error)))
        return false;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        const int parent = rig->bones[bone].parent;
        if (parent != NO_BONE)
            from_root[bone] =
                from_root[parent] + vec3_distance(skeleton_joint(rest, bone), skeleton_joint(rest, parent));
    }
    for (int part = 0; part < rig->part_count; part++)
        for (int vertex = skin->first_vertex[part]; vertex < skin->first_vertex[part + 1]; vertex++) {
            const int bone = part_main_bone(&rig->parts[part], vertex - skin->first_vertex[part]);
            if (bone != NO_BONE)
                mesh->depths[vertex] = (float)(from_root[bone] + vec3_distance(vec3_from_float3(vertices[vertex]),
                                                                               skeleton_joint(rest, bone)));
        }
    return true;
}

static void label_faces(const SkinCollider *skin)
{
    const ContactMesh *mesh = &skin->solid.surface.mesh;
    for (ContactFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
        face->part = (uint8_t)int_min(skin_collider_part(skin, face->corners[0]), LAST_PART_BIT);
}

static bool build(SkinCollider *skin, Skeleton *rest, SkinFilter filter, Arena *arena, Error *error)
{
    const Rig *rig = skeleton_rig(rest);
    free(skin->first_vertex);
    if (!(skin->first_vertex = NEW(int32_t, rig->part_count + 1, error)))
        return false;
    int64_t vertex_count = 0, face_count = 0;
    for (int i = 0; i < rig->part_count; i++) {
        const Mesh *mesh = rig->parts[i].mesh;
        const bool is_used = !rig->parts[i].hidden && mesh->triangle_count > 0 && !excludes(filter, mesh->name);
        vertex_count += is_used ? mesh->vertex_count : 0;
        face_count += is_used ? mesh->triangle_count : 0;
        if (!limit_check(vertex_count, LIMIT_POINTS, "points in a skin", error) ||
            !limit_check(face_count, LIMIT_TRIANGLES, "triangles in a skin", error))
            return false;
        skin->first_vertex[i + 1] = (int32_t)vertex_count;
    }
    Float3 *vertices = ARENA_NEW(arena, Float3, vertex_count, error);
    bool *excluded = vertices ? ARENA_NEW(arena, bool, rig->bone_count, error) : NULL;
    int32_t(*faces)[3] = excluded ? arena_new(arena, (size_t)face_count, sizeof *faces, error) : NULL;
    if (!faces || !pose_vertices(skin, rest, vertices, error))
        return false;
    for (int bone = 0; bone < rig->bone_count; bone++)
        excluded[bone] = excludes(filter, rig->bones[bone].name);
    for (int i = 0, first_face = 0; i < rig->part_count; i++) {
        const Part *part = &rig->parts[i];
        if (skin->first_vertex[i + 1] == skin->first_vertex[i])
            continue;
        if (!list_faces(part, skin->first_vertex[i], skeleton_part_is_mirrored(rest, part), excluded,
                        faces + first_face, error))
            return false;
        first_face += part->mesh->triangle_count;
    }
    const ContactMeshDefinition definition = {vertices, (int)vertex_count, (const int32_t(*)[3])faces, (int)face_count,
                                              false};
    if (!solid_mesh_build(&skin->solid, &definition, error))
        return false;
    label_faces(skin);
    return measure_depths(skin, rest, vertices, arena, error);
}

bool skin_collider_move(SkinCollider *skin, Skeleton *skeleton, SkinFilter filter, bool jumps, const Host *host,
                        Error *error)
{
    Rig *rig = skeleton_rig(skeleton);
    if (skin->rig != rig) {
        skin_collider_forget(skin);
        Arena arena = {0};
        Skeleton *rest = skeleton_new(rig, host, error);
        const bool built = rest && build(skin, rest, filter, &arena, error);
        skeleton_free(rest);
        arena_free(&arena);
        if (!built)
            return false;
        skin->rig = rig_retain(rig);
    }
    if (!pose_vertices(skin, skeleton, skin->solid.now, error))
        return false;
    const Trs placement = skeleton_placement(skeleton);
    skin->solid.surface.outside = placement.scale.x * placement.scale.y * placement.scale.z < 0 ? -1 : 1;
    solid_mesh_move(&skin->solid, placement.translation, jumps, host->cpu.simd);
    return true;
}

void skin_collider_forget(SkinCollider *skin)
{
    rig_release(skin->rig);
    skin->rig = NULL;
}

void skin_collider_free(SkinCollider *skin)
{
    skin_collider_forget(skin);
    solid_mesh_free(&skin->solid);
    free(skin->first_vertex);
    *skin = (SkinCollider){0};
}
