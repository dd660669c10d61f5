#include "sim/collision/shape_surface.h"

#include "core/memory.h"

/* Bit 0 of a corner's number is its side along X, bit 1 along Y and bit 2 along Z. */
static Vec3 box_corner(int corner)
{
    return (Vec3){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
}

bool shape_meshes_prepare(ShapeMeshes *meshes, Error *error)
{
    static const int32_t segment[][3] = {{0, 1, 1}};
    static const int32_t box[][3] = {{0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}, {0, 1, 5}, {0, 5, 4},
                                     {2, 6, 7}, {2, 7, 3}, {0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}};
    if (meshes->box.edge_count > 0)
        return true;
    Float3 corners[BOX_CORNERS];
    for (int i = 0; i < BOX_CORNERS; i++)
        corners[i] = float3_from_vec3(box_corner(i));
    if (contact_mesh_init(&meshes->segment, &(ContactMeshDefinition){corners, 2, segment, 1, false}, error) &&
        contact_mesh_init(&meshes->box, &(ContactMeshDefinition){corners, BOX_CORNERS, box, COUNT_OF(box), false},
                          error))
        return true;
    shape_meshes_free(meshes);
    return false;
}

void shape_meshes_free(ShapeMeshes *meshes)
{
    contact_mesh_free(&meshes->segment);
    contact_mesh_free(&meshes->box);
}

void shape_surface_place(ShapeSurface *shape, const ShapeMeshes *meshes, const Collider *collider, ColliderPose from,
                         ColliderPose to)
{
    const bool is_box = collider->shape.type == SHAPE_BOX;
    const ContactMesh *mesh = is_box ? &meshes->box : &meshes->segment;
    shape->surface = (ContactSurface){.mesh = *mesh,
                                      .origin = from.position,
                                      .from = shape->from,
                                      .travel = shape->travel,
                                      .moving_faces = shape->moving_faces,
                                      .blocks = shape->blocks,
                                      .tree = {shape->nodes, mesh->leaf_count},
                                      .outside = is_box ? 1 : 0};
    for (int i = 0; i < mesh->vertex_count; i++) {
        const Vec3 local = vec3_mul(box_corner(is_box ? i : 2 * i), collider->shape.half_size);
        const Vec3 start = quat_rotate(from.rotation, local), end = quat_rotate(to.rotation, local);
        shape->from[i] = half_from_vec3(start);
        shape->from[i][3] = (float)collider->shape.radius;
        shape->travel[i] = half_from_vec3(vec3_add(vec3_sub(end, start), vec3_sub(to.position, from.position)));
    }
}
