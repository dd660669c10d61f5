#include "sim/collision/contact_surface.h"

#include "core/memory.h"
#include "sim/particles.h"
#include "sim/tolerances.h"

bool contact_surface_init(ContactSurface *surface, const ContactMeshDefinition *definition, Error *error)
{
    *surface = (ContactSurface){0};
    if (!contact_mesh_init(&surface->mesh, definition, error))
        return false;
    const int leaves = surface->tree.leaf_count = surface->mesh.leaf_count;
    return (surface->from = NEW_ALIGNED(HalfLanes, definition->vertex_count, error)) &&
           (surface->travel = NEW_ALIGNED(HalfLanes, definition->vertex_count, error)) &&
           (surface->moving_faces = NEW_ALIGNED(MovingFace, (size_t)leaves * LANE_COUNT, error)) &&
           (surface->is_creased = NEW(bool, definition->vertex_count, error)) &&
           (surface->creased = NEW(uint8_t, leaves, error)) &&
           (surface->blocks = NEW_ALIGNED(FaceBlock, leaves, error)) &&
           (surface->tree.nodes = NEW_ALIGNED(MovingAabb, 2 * (size_t)leaves, error));
}

void contact_surface_free(ContactSurface *surface)
{
    contact_mesh_free(&surface->mesh);
    free(surface->from);
    free(surface->travel);
    free(surface->moving_faces);
    free(surface->is_creased);
    free(surface->creased);
    free(surface->blocks);
    free(surface->tree.nodes);
    *surface = (ContactSurface){0};
}

static Float3 normal_at(const ContactSurface *surface, unsigned face)
{
    return lanes3_get(&surface->blocks[face / LANE_COUNT].normal, (int)(face % LANE_COUNT));
}

void contact_surface_mark_creases(ContactSurface *surface)
{
    const ContactMesh *mesh = &surface->mesh;
    bool *is_creased = surface->is_creased;
    memset(is_creased, 0, (size_t)mesh->vertex_count * sizeof *is_creased);
    memset(surface->creased, 0, (size_t)mesh->leaf_count);
    for (const ContactEdge *edge = mesh->edges; edge < mesh->edges + mesh->edge_count; edge++) {
        if (edge->faces[1] == NO_FEATURE)
            continue;
        const Float3 a = normal_at(surface, (unsigned)edge->faces[0]), b = normal_at(surface, (unsigned)edge->faces[1]);
        if (a.x * b.x + a.y * b.y + a.z * b.z < CREASE_COSINE)
            is_creased[edge->ends[0]] = is_creased[edge->ends[1]] = true;
    }
    for (int face = 0; face < mesh->face_count; face++) {
        const int32_t *corners = mesh->faces[face].corners;
        surface->creased[face / LANE_COUNT] |=
            (unsigned)(is_creased[corners[0]] | is_creased[corners[1]] | is_creased[corners[2]]) << face % LANE_COUNT;
    }
}

Aabb contact_surface_bounds(const ContactSurface *surface)
{
    Aabb bounds = AABB_EMPTY;
    for (int end = 0; surface->tree.leaf_count > 0 && end < 2; end++) {
        aabb_add(&bounds, vec3_add(surface->origin, vec3_from_half(lanes_half(surface->tree.nodes->low, end))));
        aabb_add(&bounds, vec3_add(surface->origin, vec3_from_half(lanes_half(surface->tree.nodes->high, end))));
    }
    return bounds;
}

double contact_surface_volume(const ContactSurface *surface)
{
    const SurfaceView view = {.surface = surface, .start = 1};
    double sum = 0;
    for (int face = 0; face < surface->mesh.face_count; face++)
        sum += half_dot(view_normal(&view, face), view_point(&view, surface->mesh.faces[face].corners[0]));
    return sum;
}
