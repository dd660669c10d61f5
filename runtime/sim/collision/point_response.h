/* What a surface does to eight points that meet it in a substep; see contact.h. For kernels. */
#pragma once

#include "sim/collision/shape_distance.h"
#include "sim/particles.h"

typedef struct Response {
    Lanes push; /* metres along the normal */
    Lanes3 move, velocity;
} Response;

/* For points that began the substep `gap` from a surface, and have moved at `relative` to it. */
LANES_INLINE Response respond(Separation gap, Lanes3 relative, float friction, float seconds)
{
    const Lanes zero = lanes_splat(0), leaving = lanes3_dot(relative, gap.normal);
    const Lanes push = lanes_max(-gap.distance - leaving * seconds, zero);
    const Lanes stopped = lanes_max(-leaving - lanes_max(gap.distance, zero) * (1 / seconds), zero);

    const Lanes3 slide = lanes3_sub(relative, lanes3_scale(gap.normal, leaving));
    const Lanes slide_speed = lanes_max(lanes_sqrt(lanes3_dot(slide, slide)), lanes_splat(SHORTEST_OFFSET));
    const Lanes3 braked = lanes3_scale(slide, lanes_min(stopped * friction / slide_speed, lanes_splat(1)));
    return (Response){push, lanes3_sub(lanes3_scale(gap.normal, push), lanes3_scale(braked, lanes_splat(seconds))),
                      lanes3_sub(lanes3_scale(gap.normal, stopped), braked)};
}

LANES_INLINE Lanes3 add_where(LaneMask mask, Lanes3 a, Lanes3 b)
{
    return (Lanes3){a.x + lanes_keep(mask, b.x), a.y + lanes_keep(mask, b.y), a.z + lanes_keep(mask, b.z)};
}

LANES_INLINE void apply_response(ParticleBlock *particles, LaneMask touching, const Response *response)
{
    particles->position = add_where(touching, particles->position, response->move);
    particles->velocity = add_where(touching, particles->velocity, response->velocity);
}
