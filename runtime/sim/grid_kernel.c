/* One iteration over a grid's springs and bends; see grid.h. */
#include "core/wide.h"
#include "sim/grid.h"

/* A pass, with the blocks of each end as an array by place. */
typedef struct Links {
    ParticleBlock *a, *b, *c;
    const Lanes *gains;
    const int32_t *places;
    ptrdiff_t count;
} Links;

LANES_INLINE WideIndex places_at(const Links *links, ptrdiff_t i)
{
    const WideIndex at = wide_index(i, links->count);
    return (WideIndex){links->places[at.first], links->places[at.last]};
}

LANES_INLINE Wide3 read_turned(const ParticleBlock *blocks, WideIndex at, bool turned)
{
    const Wide3 position = WIDE3_LOAD(blocks, at, position);
    return turned ? wide3_next(position) : position;
}

LANES_INLINE void solve_springs(const Links *links, bool turned, Wide rest)
{
    for (ptrdiff_t i = 0; i < links->count; i += WIDE_BLOCKS) {
        const WideIndex at = places_at(links, i);
        const Wide3 from = WIDE3_LOAD(links->a, at, position), to = WIDE3_LOAD(links->b, at, position);
        const Wide3 span = wide3_sub(turned ? wide3_next(to) : to, from);
        const Wide gain = wide_join(links->gains[at.first], links->gains[at.last]);
        const Wide share = gain - gain * rest / wide3_length_above_zero(span);
        const Wide share_a = share * WIDE_LOAD(links->a, at, inverse_mass);
        const Wide share_b = (turned ? wide_previous(share) : share) * WIDE_LOAD(links->b, at, inverse_mass);
        WIDE3_STORE(links->a, at, position, wide3_add(from, wide3_scale(span, share_a)));
        WIDE3_STORE(links->b, at, position, wide3_sub(to, wide3_scale(turned ? wide3_previous(span) : span, share_b)));
    }
}

LANES_INLINE void move_turned(ParticleBlock *blocks, WideIndex at, bool turned, Wide3 by)
{
    const Wide3 own = wide3_scale(turned ? wide3_previous(by) : by, WIDE_LOAD(blocks, at, inverse_mass));
    WIDE3_STORE(blocks, at, position, wide3_add(WIDE3_LOAD(blocks, at, position), own));
}

/* Draws the second difference of three particles in a line toward zero. Unlike a spring that skips a point, this
 * resists small angles in proportion. Where a strip is two wide, a and c are one block and their moves add up. */
LANES_INLINE void solve_bends(const Links *links, int turned_count)
{
    for (ptrdiff_t i = 0; i < links->count; i += WIDE_BLOCKS) {
        const WideIndex at = places_at(links, i);
        const Wide3 middle = read_turned(links->b, at, turned_count >= 2);
        const Wide3 sag = wide3_add(wide3_sub(middle, read_turned(links->a, at, false)),
                                    wide3_sub(middle, read_turned(links->c, at, turned_count >= 1)));
        const Wide3 move = wide3_scale(sag, wide_join(links->gains[at.first], links->gains[at.last]));
        move_turned(links->a, at, false, move);
        move_turned(links->b, at, turned_count >= 2, wide3_scale(move, wide_splat(-2)));
        move_turned(links->c, at, turned_count >= 1, move);
    }
}

void KERNEL(grid_solve)(SoftBody *body, GridPasses passes)
{
    const GridPlan *grid = grid_plan(body);
    for (const GridPass *pass = passes.first; pass < passes.end; pass++) {
        if (!grid->acts[pass->link])
            continue;
        const Links links = {.a = body->blocks + pass->ends[0],
                             .b = body->blocks + pass->ends[1],
                             .c = body->blocks + pass->ends[2],
                             .gains = grid->gains[pass->link] + pass->cell,
                             .places = pass->places,
                             .count = pass->count};
        if (pass->link < GRID_SPRING_KINDS && pass->turned_count == 0)
            solve_springs(&links, false, wide_splat(grid->rest[pass->link]));
        else if (pass->link < GRID_SPRING_KINDS)
            solve_springs(&links, true, wide_splat(grid->rest[pass->link]));
        else if (pass->turned_count == 0)
            solve_bends(&links, 0);
        else if (pass->turned_count == 1)
            solve_bends(&links, 1);
        else
            solve_bends(&links, 2);
    }
}
