/* The start and the end of a substep for a block, which the layouts' kernels share. */
#pragma once

#include "core/wide.h"
#include "sim/substep.h"
#include "sim/tethers.h"

typedef struct Motion {
    Wide3 position, velocity;
} Motion;

/* Where a block goes at its velocity, after the forces. Pins keep the velocity that they were given.
 * `air` may be NULL. */
LANES_INLINE Motion block_motion(const ParticleBlock *blocks, const AirBlock *air, WideIndex at, const Forces *forces)
{
    const Wide3 before = WIDE3_LOAD(blocks, at, velocity);
    Wide3 after = wide3_add(wide3_scale(before, wide_repeat(forces->decay)), wide3_repeat(&forces->fall));
    if (air) {
        const Wide3 axis = WIDE3_LOAD(air, at, axis);
        const Wide3 through = wide3_scale(wide3_sub(after, wide3_repeat(&forces->wind)), WIDE_LOAD(air, at, share));
        const Wide3 along = wide3_scale(axis, wide3_dot(through, axis) * wide_repeat(forces->air_along));
        after = wide3_sub(after, wide3_add(along, wide3_scale(through, wide_repeat(forces->air_around))));
    }
    const Wide inverse_mass = WIDE_LOAD(blocks, at, inverse_mass);
    const Wide3 velocity = {wide_where_positive(inverse_mass, after.x, before.x),
                            wide_where_positive(inverse_mass, after.y, before.y),
                            wide_where_positive(inverse_mass, after.z, before.z)};
    return (Motion){wide3_add(WIDE3_LOAD(blocks, at, position), wide3_scale(velocity, wide_repeat(forces->seconds))),
                    velocity};
}

/* Moves one block there. */
LANES_INLINE void block_predict(ParticleBlock *block, const Forces *forces, const AirBlock *air)
{
    const WideIndex only = {0, 0};
    const Motion motion = block_motion(block, air, only, forces);
    WIDE3_STORE(block, only, position, motion.position);
    WIDE3_STORE(block, only, velocity, motion.velocity);
}

/* For a run of blocks, which are finished in order, the tethers' stride apart. */
typedef struct Ending {
    Wide rate;      /* per second: the velocity that a correction gives */
    Lanes3 anchors; /* of the last block */
    ParticleBlock *blocks;
    Tethers tethers; /* all zero where there are none */
} Ending;

LANES_INLINE Lanes3 gather_anchors(const Tethers *tethers, ptrdiff_t block)
{
    return quads_to_lanes3(quads_gather(tethers->anchors, tethers->blocks[block].anchors));
}

LANES_INLINE Ending ending_from(const SoftBody *body, int first)
{
    Ending ending = {.rate = wide_splat((float)(1 / body->plan->time.response)), .blocks = body->blocks};
    if (body->shape.pin_count > 0) {
        ending.tethers = *body->plan->tethers;
        ending.anchors = gather_anchors(&ending.tethers, first);
    }
    return ending;
}

LANES_INLINE Lanes3 next_anchors(Ending *ending, ptrdiff_t block)
{
    if (!ending->tethers.repeats[block])
        ending->anchors = gather_anchors(&ending->tethers, block);
    return ending->anchors;
}

LANES_INLINE Wide3 block_tethered(Ending *ending, WideIndex at, Wide3 position)
{
    const TetherBlock *tethers = ending->tethers.blocks;
    const Lanes3 first = next_anchors(ending, at.first), last = WIDE_BLOCKS > 1 ? next_anchors(ending, at.last) : first;
    const Wide3 out = wide3_sub(position, wide3_load(&first, &last));
    const Wide zero = wide_splat(0), reach = WIDE_LOAD(tethers, at, reach);
    Wide excess = zero;
    /* The root of a rounded square is the number itself, so this test and the quotient agree. */
    if (!wide_all_less(wide3_square_above_zero(out), reach * reach))
        excess = wide_where_positive(WIDE_LOAD(ending->blocks, at, inverse_mass),
                                     wide_max(wide_splat(1) - reach / wide3_length_above_zero(out), zero), zero);
    return wide3_sub(position, wide3_scale(out, excess));
}

/* Applies the tethers to where the constraints left a block, and adds all its corrections to its velocity. */
LANES_INLINE void block_finish(Ending *ending, WideIndex at, Wide3 position)
{
    ParticleBlock *blocks = ending->blocks;
    if (ending->tethers.blocks)
        position = block_tethered(ending, at, position);
    const Wide3 gained = wide3_scale(wide3_sub(position, WIDE3_LOAD(blocks, at, predicted)), ending->rate);
    WIDE3_STORE(blocks, at, position, position);
    WIDE3_STORE(blocks, at, velocity, wide3_add(WIDE3_LOAD(blocks, at, velocity), gained));
}
