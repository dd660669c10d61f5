#include "sim/collision/solid_mesh.h"

#include "core/memory.h"

bool solid_mesh_weld(const Mesh *mesh, int first_vertex, int32_t (*faces)[3], Error *error)
{
    uint32_t *representatives = NEW(uint32_t, mesh->vertex_count, error);
    const bool ok = representatives && mesh_weld(mesh, representatives, error);
    for (size_t i = 0; ok && i < (size_t)mesh->triangle_count; i++) {
        for (size_t corner = 0; corner < 3; corner++)
            faces[i][corner] = first_vertex + (int32_t)representatives[mesh->triangles[3 * i + corner]];
        /* It would pass for a loose edge. */
        if (faces[i][1] == faces[i][2])
            faces[i][0] = faces[i][1];
    }
    free(representatives);
    return ok;
}

bool solid_mesh_build(SolidMesh *solid, const ContactMeshDefinition *definition, Error *error)
{
    contact_surface_free(&solid->surface);
    free(solid->now);
    solid->now = NULL;
    solid->is_at_rest = false;
    if (solid->last_count != definition->vertex_count) {
        free(solid->last);
        solid->last = NULL;
        solid->last_count = 0;
    }
    return contact_surface_init(&solid->surface, definition, error) &&
           (solid->now = NEW(Float3, definition->vertex_count, error));
}

static bool stays(const SolidMesh *solid, Vec3 origin)
{
    return solid->last && vec3_distance(origin, solid->last_origin) == 0 &&
           memcmp((const char *)solid->now, (const char *)solid->last, (size_t)solid->last_count * sizeof(Float3)) == 0;
}

void solid_mesh_move(SolidMesh *solid, Vec3 origin, bool jumps, SimdPath simd)
{
    const bool is_still = stays(solid, origin);
    if (is_still && solid->is_at_rest)
        return;
    solid->is_at_rest = is_still;
    ContactSurface *surface = &solid->surface;
    const Float3 *last = jumps || !solid->last ? solid->now : solid->last;
    const HalfLanes shift = half_from_vec3(last == solid->now ? (Vec3){0, 0, 0} : vec3_sub(solid->last_origin, origin));
    surface->origin = origin;
    surface->travels = AABB_EMPTY;
    for (int i = 0; i < surface->mesh.vertex_count; i++) {
        surface->from[i] = (HalfLanes){last[i].x, last[i].y, last[i].z, 0} + shift;
        surface->travel[i] = (HalfLanes){solid->now[i].x, solid->now[i].y, solid->now[i].z, 0} - surface->from[i];
        aabb_add(&surface->travels, vec3_from_half(surface->travel[i]));
    }
    KERNEL_FOR(simd, contact_surface_fit)(surface);
}

bool solid_mesh_arrive(SolidMesh *solid, Error *error)
{
    const int count = solid->surface.mesh.vertex_count;
    if (solid->is_at_rest)
        return true;
    if (!solid->last && !(solid->last = NEW(Float3, count, error)))
        return false;
    memcpy(solid->last, solid->now, (size_t)count * sizeof(Float3));
    solid->last_count = count;
    solid->last_origin = solid->surface.origin;
    return true;
}

Collider solid_mesh_collider(const SolidMesh *solid, double friction)
{
    Aabb bounds = contact_surface_bounds(&solid->surface);
    if (aabb_is_empty(bounds))
        aabb_add(&bounds, solid->surface.origin);
    const ColliderPose middle = {vec3_lerp(bounds.low, bounds.high, 0.5), QUAT_IDENTITY};
    const Shape shape = {
        .type = SHAPE_MESH, .half_size = vec3_sub(bounds.high, middle.position), .surface = &solid->surface};
    return (Collider){.shape = shape, .from = middle, .to = middle, .friction = friction};
}

void solid_mesh_carry(SolidMesh *solid, ColliderPose jump)
{
    solid->last_origin = vec3_add(jump.position, quat_rotate(jump.rotation, solid->last_origin));
    for (int i = 0; i < solid->last_count; i++)
        solid->last[i] = float3_from_vec3(quat_rotate(jump.rotation, vec3_from_float3(solid->last[i])));
    solid->is_at_rest = false;
}

void archive_solid_mesh(Archive *archive, SolidMesh *solid)
{
    ARCHIVE(archive, solid->last_origin);
    ARCHIVE(archive, solid->last_count);
    ARCHIVE_ARRAY(archive, solid->last, solid->last_count);
}

void solid_mesh_free(SolidMesh *solid)
{
    contact_surface_free(&solid->surface);
    free(solid->now);
    free(solid->last);
    *solid = (SolidMesh){0};
}
