/* The start and the end of a substep; see integrate.h. */
#include "sim/integrate.h"
#include "sim/integrate_block.h"

void KERNEL(integrate_positions)(SoftBody *body, const Forces *forces, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    const AirBlock *air = body->material.drag > 0 ? body->plan->air : NULL;
    ParticleBlock *blocks = body->blocks;
    for (int i = range.first; i < range.end; i++) {
        ParticleBlock block = {
            .position = blocks[i].position, .inverse_mass = blocks[i].inverse_mass, .velocity = blocks[i].velocity};
        block_predict(&block, forces, air ? &air[i] : NULL);
        blocks[i].position = blocks[i].predicted = block.position;
        blocks[i].velocity = block.velocity;
    }
}

void KERNEL(integrate_velocities)(SoftBody *body, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    const Ending ending = ending_of(body);
    for (ptrdiff_t i = range.first; i < range.end; i++)
        block_finish(&ending, i, ending.blocks[i].position);
}
