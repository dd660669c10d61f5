/* The start and the end of a substep; see integrate.h. */
#include "sim/integrate.h"
#include "sim/integrate_block.h"

void KERNEL(integrate_positions)(SoftBody *body, const Forces *forces, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    const AirBlock *air = body->material.drag > 0 ? body->plan->air : NULL;
    const Forces own = *forces; /* which no store can change, so it may stay in registers */
    ParticleBlock *blocks = body->blocks;
    for (ptrdiff_t i = range.first; i < range.end; i += WIDE_BLOCKS) {
        const WideIndex at = wide_index(i, range.end);
        const Motion motion = block_motion(blocks, air, at, &own);
        WIDE3_STORE(blocks, at, position, motion.position);
        WIDE3_STORE(blocks, at, velocity, motion.velocity);
        WIDE3_STORE(blocks, at, predicted, motion.position);
    }
}

void KERNEL(integrate_velocities)(SoftBody *body, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    const int stride = body->shape.pin_count > 0 ? body->plan->tethers->stride : 1;
    for (int first = range.first; first < range.first + stride; first++) {
        Ending ending = ending_from(body, first);
        for (ptrdiff_t i = first; i < range.end; i += (ptrdiff_t)WIDE_BLOCKS * stride) {
            const WideIndex at = {i, WIDE_BLOCKS > 1 && i + stride < range.end ? i + stride : i};
            block_finish(&ending, at, WIDE3_LOAD(ending.blocks, at, position));
        }
    }
}
