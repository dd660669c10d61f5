/* The end of a substep for one block, which the layouts' kernels share. */
#pragma once

#include "core/lanes_shuffle.h"
#include "sim/substep.h"
#include "sim/tethers.h"

typedef struct Ending {
    Lanes rate; /* per second: the velocity that a correction gives */
    ParticleBlock *blocks;
    const TetherBlock *tethers; /* or NULL */
    const Float4 *anchors;
} Ending;

LANES_INLINE Ending ending_of(const SoftBody *body)
{
    const Tethers *tethers = body->shape.pin_count > 0 ? body->plan->tethers : NULL;
    return (Ending){lanes_splat((float)(1 / body->plan->time.response)), body->blocks, tethers ? tethers->blocks : NULL,
                    tethers ? tethers->anchors : NULL};
}

/* Applies the tethers to where the constraints left a block, and adds all its corrections to its velocity. */
LANES_INLINE void block_finish(const Ending *ending, ptrdiff_t index, Lanes3 position)
{
    ParticleBlock *block = &ending->blocks[index];
    if (ending->tethers) {
        const TetherBlock *tether = &ending->tethers[index];
        const Lanes3 out = lanes3_sub(position, quads_to_lanes3(quads_gather(ending->anchors, tether->anchors)));
        const Lanes excess = lanes_max(lanes_splat(1) - tether->reach / lanes3_length_above_zero(out), lanes_splat(0));
        position = lanes3_sub(position, lanes3_scale(out, lanes_keep(block_is_free(block), excess)));
    }
    block->position = position;
    block->velocity = lanes3_add(block->velocity, lanes3_scale(lanes3_sub(position, block->predicted), ending->rate));
}
