/* A substep of a group of chains: copying them between their own blocks and the rows; see chain.h. */
#include "core/lanes_shuffle.h"
#include "sim/chain.h"

/* Lanes that follow one another in a struct: where they are in a block of a chain, and where in a row. */
typedef struct Fields {
    size_t block_size, row_offset;
    int count;
} Fields;

enum { PARTICLE_FIELDS = 7 }; /* position, inverse mass and velocity */

static const Fields particle_fields = {sizeof(ParticleBlock), offsetof(ChainRow, particle), PARTICLE_FIELDS};
static const Fields link_fields = {sizeof(ChainBlock), offsetof(ChainRow, link), sizeof(ChainBlock) / sizeof(Lanes)};
static const Fields air_fields = {sizeof(AirBlock), offsetof(ChainRow, air), sizeof(AirBlock) / sizeof(Lanes)};

/* Lane j of vector i of `from` becomes lane i of vector j of `to`. */
LANES_INLINE void transpose(char *const to[LANE_COUNT], size_t to_offset, char *const from[LANE_COUNT],
                            size_t from_offset)
{
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        Lanes pairs[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            pairs[i] = lanes_join(((const HalfLanes *)(from[i] + from_offset))[half],
                                  ((const HalfLanes *)(from[i + 4] + from_offset))[half]);
        const Quads turned = quads_transpose((Quads){pairs[0], pairs[1], pairs[2], pairs[3]});
        *(Lanes *)(to[4 * half] + to_offset) = turned.a;
        *(Lanes *)(to[4 * half + 1] + to_offset) = turned.b;
        *(Lanes *)(to[4 * half + 2] + to_offset) = turned.c;
        *(Lanes *)(to[4 * half + 3] + to_offset) = turned.d;
    }
}

/* Lanes past the group's repeat its first chain. They hold the same values, so they may be copied back too. */
LANES_INLINE void copy_fields(const GroupRun *run, const Fields *fields, bool to_rows)
{
    char *rows[LANE_COUNT], *chains[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        const SoftBody *body = run->group->bodies[i < run->group->count ? i : 0];
        rows[i] = (char *)((ChainRow *)run->scratch + i) + fields->row_offset;
        chains[i] = fields == &particle_fields ? (char *)body->blocks
                    : fields == &link_fields   ? (char *)body->plan->springs
                                               : (char *)body->plan->air;
    }
    const size_t block_count = (size_t)run->group->bodies[0]->shape.block_count;
    for (size_t block = 0; block < block_count; block++)
        for (size_t field = 0; field < (size_t)fields->count; field++) {
            const size_t in_rows = block * LANE_COUNT * sizeof(ChainRow) + field * sizeof(Lanes);
            const size_t in_chains = block * fields->block_size + field * sizeof(Lanes);
            if (to_rows)
                transpose(rows, in_rows, chains, in_chains);
            else
                transpose(chains, in_chains, rows, in_rows);
        }
}

/* Adds the slice's share to the mean tension of each link. */
static void report_tensions(const GroupRun *run, int point_count)
{
    ChainRow *rows = run->scratch;
    for (int i = 0; i + 1 < point_count; i++)
        rows[i].tension_sum *=
            lanes3_length_above_zero(lanes3_sub(rows[i + 1].particle.position, rows[i].particle.position));
    for (int lane = 0; lane < run->group->count; lane++) {
        const SoftBody *body = run->group->bodies[lane];
        const float scale =
            (float)(soft_body_particle_mass(body) / (body->plan->time.response * body->plan->step_seconds));
        for (int i = 0; body->tensions && i < body->shape.spring_count; i++)
            body->tensions[i] += rows[i].tension_sum[lane] * scale;
    }
}

void KERNEL(chains_substep)(const GroupRun *run)
{
    const SoftBody *first = run->group->bodies[0];
    const bool drags = first->material.drag > 0;
    int point_count = 0;
    for (int lane = 0; lane < run->group->count; lane++)
        point_count = int_max(point_count, run->group->bodies[lane]->shape.point_count);
    if (run->is_first)
        copy_fields(run, &link_fields, true);
    for (int i = 0; run->is_first && i < point_count; i++)
        ((ChainRow *)run->scratch)[i].tension_sum = lanes_splat(0);
    if (run->is_first && drags)
        copy_fields(run, &air_fields, true);
    if (run->is_first || run->is_shared)
        copy_fields(run, &particle_fields, true);
    KERNEL(chain_solve)(run->scratch, point_count, &run->forces, first->plan->time, first->material.bend > 0, drags);
    if (run->is_last || run->is_shared)
        copy_fields(run, &particle_fields, false);
    if (run->is_last)
        report_tensions(run, point_count);
}
