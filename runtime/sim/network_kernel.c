/* One iteration over batches of tiles; see network.h.
 *
 * Each constraint of a tile waits for a square root and a division in the one before. So several batches of one colour
 * go through together, in steps that end at a division: by the time that a batch has its next turn, that is done. */
#include "sim/integrate_block.h"
#include "sim/network.h"

enum { RUN_BATCHES = 8 }; /* enough to fill that wait, and few enough to stay in the first cache */

/* A batch between two steps. */
typedef struct Fetched {
    Lanes3 corners[TILE_CORNERS];
    Lanes3 vector; /* whose length the constraint under way keeps */
    Lanes ratio;   /* its length at rest, over its length */
} Fetched;

/* Both are constants wherever this is used, so each kind of tile gets code of its own. */
typedef struct Form {
    int sides;
    bool bends;
} Form;

LANES_INLINE Lanes3 positions_load(const char *positions, const uint32_t at[LANE_COUNT])
{
    Lanes pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pairs[i] = lanes_join(*(const HalfLanes *)(positions + at[i]), *(const HalfLanes *)(positions + at[i + 4]));
    return quads_to_lanes3((Quads){pairs[0], pairs[1], pairs[2], pairs[3]});
}

/* Nothing reads a position's w, so it takes whatever is cheapest. */
LANES_INLINE void positions_store(char *positions, const uint32_t at[LANE_COUNT], Lanes3 a)
{
    const Lanes low = LANES_SHUFFLE(a.x, a.y, 0, 4, 1, 5), high = LANES_SHUFFLE(a.x, a.y, 2, 6, 3, 7);
    const Lanes pairs[4] = {LANES_SHUFFLE(low, a.z, 0, 1, 4, 5), LANES_SHUFFLE(low, a.z, 2, 3, 5, 5),
                            LANES_SHUFFLE(high, a.z, 0, 1, 6, 7), LANES_SHUFFLE(high, a.z, 2, 3, 7, 7)};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        *(HalfLanes *)(positions + at[i]) = lanes_half(pairs[i], 0);
        *(HalfLanes *)(positions + at[i + 4]) = lanes_half(pairs[i], 1);
    }
}

static const uint32_t block_offsets[LANE_COUNT] = {0, 16, 32, 48, 64, 80, 96, 112};

void KERNEL(network_predict)(SoftBody *body, const Forces *forces, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    const AirBlock *air = body->material.drag > 0 ? body->plan->air : NULL;
    Float4 *positions = network_plan(body)->positions;
    ParticleBlock *blocks = body->blocks;
    for (ptrdiff_t i = range.first; i < range.end; i++) {
        const WideIndex at = {i, i};
        const Motion motion = block_motion(blocks, air, at, forces);
        WIDE3_STORE(blocks, at, velocity, motion.velocity);
        WIDE3_STORE(blocks, at, predicted, motion.position);
        positions_store((char *)&positions[i * LANE_COUNT], block_offsets, motion.position);
    }
}

void KERNEL(network_update_velocities)(SoftBody *body, int partition)
{
    const BlockRange range = soft_body_partition(body, partition);
    Ending ending = ending_from(body, range.first);
    const Float4 *positions = network_plan(body)->positions;
    for (ptrdiff_t i = range.first; i < range.end; i++)
        block_finish(&ending, (WideIndex){i, i},
                     positions_load((const char *)&positions[i * LANE_COUNT], block_offsets));
}

void KERNEL(network_collect)(SoftBody *body)
{
    const Float4 *positions = network_plan(body)->positions;
    ParticleBlock *blocks = body->blocks;
    for (ptrdiff_t i = 0, count = body->shape.block_count; i < count; i++)
        blocks[i].position = positions_load((const char *)&positions[i * LANE_COUNT], block_offsets);
}

/* A tile's constraints are its hinges, and then its springs. */
LANES_INLINE int constraint_count(Form form)
{
    return form.bends ? 2 * form.sides : form.sides;
}

LANES_INLINE bool is_hinge(Form form, int constraint)
{
    return form.bends && constraint < form.sides;
}

LANES_INLINE void measure(Fetched *tile, Form form, int constraint, const TileBatches *batches, ptrdiff_t batch)
{
    const int side = constraint % form.sides, *corners = side_corners[side];
    const Lanes3 first = tile->corners[corners[0]];
    Lanes3 vector = lanes3_sub(tile->corners[corners[1]], first);
    Lanes rest = batches->springs[batch * form.sides + side].rest;
    if (is_hinge(form, constraint)) {
        /* The factors sum to zero, so the sum is taken about the first corner, where it loses no digits. */
        const HingeLanes *hinge = &batches->hinges[batch * form.sides + side];
        vector = lanes3_scale(vector, hinge->factors[0]);
#pragma GCC unroll 2
        for (int i = 2; i < HINGE_CORNERS; i++)
            vector =
                lanes3_add(vector, lanes3_scale(lanes3_sub(tile->corners[corners[i]], first), hinge->factors[i - 1]));
        rest = hinge->rest;
    }
    tile->vector = vector;
    tile->ratio = rest / lanes3_length_above_zero(vector);
}

LANES_INLINE void correct(Fetched *tile, Form form, int constraint, const TileBatches *batches, ptrdiff_t batch)
{
    const int side = constraint % form.sides, count = is_hinge(form, constraint) ? HINGE_CORNERS : 2;
    const Lanes *gains = is_hinge(form, constraint) ? batches->hinges[batch * form.sides + side].gains
                                                    : batches->springs[batch * form.sides + side].gains;
    const Lanes excess = lanes_splat(1) - tile->ratio;
    const Lanes3 vector = tile->vector;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        Lanes3 *corner = &tile->corners[side_corners[side][i]];
        *corner = lanes3_add(*corner, lanes3_scale(vector, excess * gains[i]));
    }
}

/* `count` batches that share no particle. */
LANES_INLINE void solve_run(char *positions, const TileBatches *batches, Form form, ptrdiff_t first, ptrdiff_t count)
{
    const int corners = tile_corner_count(form.sides, form.bends), last = constraint_count(form) - 1;
    Fetched fetched[RUN_BATCHES];
    for (ptrdiff_t i = 0; i < count; i++) {
#pragma GCC unroll 6
        for (int corner = 0; corner < corners; corner++)
            fetched[i].corners[corner] = positions_load(positions, batches->offsets[(first + i) * corners + corner]);
        measure(&fetched[i], form, 0, batches, first + i);
    }
#pragma GCC unroll 5
    for (int constraint = 0; constraint < last; constraint++)
        for (ptrdiff_t i = 0; i < count; i++) {
            correct(&fetched[i], form, constraint, batches, first + i);
            measure(&fetched[i], form, constraint + 1, batches, first + i);
        }
    for (ptrdiff_t i = 0; i < count; i++) {
        correct(&fetched[i], form, last, batches, first + i);
        /* Backward, so that the first corner is written over any that repeats it. */
#pragma GCC unroll 6
        for (int corner = corners - 1; corner >= 0; corner--)
            positions_store(positions, batches->offsets[(first + i) * corners + corner], fetched[i].corners[corner]);
    }
}

LANES_INLINE void solve_tiles(char *positions, TileBatches batches, Form form, int partition)
{
    for (int first = batches.order.first[partition], count; first < batches.order.first[partition + 1];
         first += count) {
        count = int_min(RUN_BATCHES, batches.order.color_ends[first] - first);
        solve_run(positions, &batches, form, first, count);
    }
}

void KERNEL(network_solve)(SoftBody *body, int partition)
{
    const NetworkPlan *network = network_plan(body);
    const NetworkBatches *batches = network->batches[network_bends(body)];
    char *positions = (char *)network->positions;
    if (network_bends(body)) {
        solve_tiles(positions, batches->triangles, (Form){TILE_SIDES, true}, partition);
        solve_tiles(positions, batches->singles, (Form){1, true}, partition);
    } else {
        solve_tiles(positions, batches->triangles, (Form){TILE_SIDES, false}, partition);
        solve_tiles(positions, batches->singles, (Form){1, false}, partition);
    }
}
