/* A surface's vertices against an exact shape; see shape_surface.h. */
#include "sim/collision/shape_distance.h"
#include "sim/collision/shape_surface.h"

LANES_INLINE Lanes3 splat(Vec3 a)
{
    return lanes3_splat((float)a.x, (float)a.y, (float)a.z);
}

void KERNEL(shape_contacts)(const SurfacePair *pair, const ParticleBlock *blocks, int block_count, Quat rotation,
                            const float margins[2], Findings *findings)
{
    const Collider *collider = pair->collider;
    const Vec3 up = quat_rotate(rotation, (Vec3){0, 1, 0});
    /* Any point of a plane stands for it, and the nearest loses least in a float. */
    const Vec3 position =
        collider->shape.type == SHAPE_PLANE ? vec3_scale(up, vec3_dot(pair->center, up)) : pair->center;
    const PlacedShape shape = {.position = splat(position),
                               .axes = {splat(quat_rotate(rotation, (Vec3){1, 0, 0})), splat(up),
                                        splat(quat_rotate(rotation, (Vec3){0, 0, 1}))},
                               .half_size = splat(collider->shape.half_size),
                               .radius = lanes_splat((float)collider->shape.radius),
                               .field = collider->shape.field};
    const Lanes3 spin = splat(collider->spin);
    const Lanes3 velocity =
        splat(vec3_add(collider->velocity, vec3_cross(collider->spin, vec3_sub(position, pair->center))));
    for (int i = 0; i < block_count; i++) {
        const Lanes3 offset = lanes3_sub(blocks[i].position, shape.position);
        const Lanes3 relative = lanes3_sub(blocks[i].velocity, lanes3_add(velocity, lanes3_cross(spin, offset)));
        const Lanes travel = (lanes_abs(relative.x) + lanes_abs(relative.y) + lanes_abs(relative.z)) * pair->seconds;
        const LaneMask near =
            shape_is_near(collider->shape.type, &shape, offset, travel + margins[1]) & block_is_free(&blocks[i]);
        if (!lanes_bits(near))
            continue;
        const Separation gap = shape_separation(collider->shape.type, &shape, offset);
        const Lanes approach = lanes_max(-lanes3_dot(relative, gap.normal) * pair->seconds, lanes_splat(0));
        for (unsigned lanes = lanes_bits(near & lanes_less(gap.distance, approach + margins[1])); lanes;
             lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            const HalfLanes normal = {gap.normal.x[lane], gap.normal.y[lane], gap.normal.z[lane], 0};
            KERNEL(findings_add_contact)
            (findings, pair, &(SurfacePoint){{i * LANE_COUNT + lane}, {1}, 1}, &(SurfacePoint){0}, normal,
             gap.distance[lane] - margins[0]);
        }
    }
}
