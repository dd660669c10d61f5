#include "sim/air.h"

#include "core/lanes_shuffle.h"
#include "sim/layout.h"
#include "sim/tolerances.h"

bool air_prepare(SoftBody *body, Error *error)
{
    return body->plan->air || (body->plan->air = PLAN_NEW(body->plan, AirBlock, body->shape.block_count, error));
}

AirResponse air_response(const SoftBody *body)
{
    if (body->shape.triangle_count > 0)
        return (AirResponse){1 - SKIN_FRICTION, SKIN_FRICTION};
    return (AirResponse){body->layout->is_line ? SKIN_FRICTION - 1 : 0, 1};
}

static void add_to_axis(AirBlock *air, int slot, Vec3 direction)
{
    Lanes3 *axis = &air[(unsigned)slot / LANE_COUNT].axis;
    const unsigned lane = (unsigned)slot % LANE_COUNT;
    axis->x[lane] += (float)direction.x;
    axis->y[lane] += (float)direction.y;
    axis->z[lane] += (float)direction.z;
}

/* In units of the spacing, so that their squares stay in range. */
static void sum_axes(const SoftBody *body, AirBlock *air)
{
    const double unit = 1 / body->shape.spacing;
    for (int i = 0; i < body->shape.triangle_count; i++) {
        const Triangle *triangle = &body->triangles[i];
        if (!triangle_is_whole(body, triangle))
            continue;
        const Vec3 first = soft_body_local(body, triangle->slots[0]);
        const Vec3 normal = vec3_cross(vec3_sub(soft_body_local(body, triangle->slots[1]), first),
                                       vec3_sub(soft_body_local(body, triangle->slots[2]), first));
        for (int corner = 0; corner < 3; corner++)
            add_to_axis(air, triangle->slots[corner], vec3_scale(normal, unit * unit));
    }
    for (int i = 0; body->layout->is_line && i < body->shape.spring_count; i++)
        if (!body->springs[i].torn) {
            const Vec3 link = vec3_scale(vec3_sub(soft_body_local(body, i + 1), soft_body_local(body, i)), unit);
            add_to_axis(air, i, link);
            add_to_axis(air, i + 1, link);
        }
}

void air_measure(SoftBody *body, Vec3 wind, SimdPath simd)
{
    AirBlock *air = body->plan->air;
    memset(air, 0, (size_t)body->shape.block_count * sizeof *air);
    if (!body->layout->sum_air_axes || !body->layout->sum_air_axes(body, air, simd))
        sum_axes(body, air);
    const Lanes3 air_velocity = lanes3_splat((float)wind.x, (float)wind.y, (float)wind.z);
    const Lanes one = lanes_splat(1), rate = lanes_splat((float)(body->material.drag * body->plan->time.seconds));
    for (int i = 0; i < body->shape.block_count; i++) {
        const Lanes slowing = rate * lanes3_length_above_zero(lanes3_sub(body->blocks[i].velocity, air_velocity));
        air[i].axis = lanes3_scale(air[i].axis, one / lanes3_length_above_zero(air[i].axis));
        air[i].share = slowing / (one + slowing);
    }
}
