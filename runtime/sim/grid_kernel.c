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

/* A spring that has been measured, and has yet to move its ends. */
typedef struct Pull {
    WideIndex at;
    Wide3 span;
    Wide share;
} Pull;

LANES_INLINE Pull measure_spring(const Links *links, ptrdiff_t i, bool turned, Wide rest)
{
    const WideIndex at = places_at(links, i);
    const Wide3 span = wide3_sub(read_turned(links->b, at, turned), read_turned(links->a, at, false));
    const Wide gain = wide_join(links->gains[at.first], links->gains[at.last]);
    return (Pull){at, span, gain - gain * rest / wide3_length_above_zero(span)};
}

LANES_INLINE void pull_ends(const Links *links, Pull pull, bool turned)
{
    const WideIndex at = pull.at;
    const Wide3 from = WIDE3_LOAD(links->a, at, position), to = WIDE3_LOAD(links->b, at, position);
    const Wide share_a = pull.share * WIDE_LOAD(links->a, at, inverse_mass);
    const Wide share_b = (turned ? wide_previous(pull.share) : pull.share) * WIDE_LOAD(links->b, at, inverse_mass);
    const Wide3 span_b = turned ? wide3_previous(pull.span) : pull.span;
    WIDE3_STORE(links->a, at, position, wide3_add(from, wide3_scale(pull.span, share_a)));
    WIDE3_STORE(links->b, at, position, wide3_sub(to, wide3_scale(span_b, share_b)));
}

/* Two blocks go at a time at either width, so that their roots and quotients overlap. */
LANES_INLINE void solve_springs(const Links *links, bool turned, Wide rest)
{
    ptrdiff_t i = 0;
    for (; WIDE_BLOCKS == 1 && i + 1 < links->count; i += 2) {
        const Pull first = measure_spring(links, i, turned, rest), second = measure_spring(links, i + 1, turned, rest);
        pull_ends(links, first, turned);
        pull_ends(links, second, turned);
    }
    for (; i < links->count; i += WIDE_BLOCKS)
        pull_ends(links, measure_spring(links, i, turned, rest), turned);
}

LANES_INLINE Wide3 moved(const ParticleBlock *blocks, WideIndex at, Wide3 position, Wide3 by)
{
    return wide3_add(position, wide3_scale(by, WIDE_LOAD(blocks, at, inverse_mass)));
}

/* Draws the second difference of three particles in a line toward zero. Unlike a spring that skips a point, this
 * resists small angles in proportion. A strip that is two wide is looped: a and c are one block, and their moves add
 * up. */
LANES_INLINE void solve_bends(const Links *links, int turned_count, bool is_looped)
{
    for (ptrdiff_t i = 0; i < links->count; i += WIDE_BLOCKS) {
        const WideIndex at = places_at(links, i);
        const Wide3 a = WIDE3_LOAD(links->a, at, position), b = WIDE3_LOAD(links->b, at, position);
        const Wide3 c = is_looped ? a : WIDE3_LOAD(links->c, at, position);
        const Wide3 middle = turned_count >= 2 ? wide3_next(b) : b;
        const Wide3 sag = wide3_add(wide3_sub(middle, a), wide3_sub(middle, turned_count >= 1 ? wide3_next(c) : c));
        const Wide3 move = wide3_scale(sag, wide_join(links->gains[at.first], links->gains[at.last]));
        const Wide3 move_c = turned_count >= 1 ? wide3_previous(move) : move;
        const Wide3 move_b = wide3_scale(turned_count >= 2 ? move_c : move, wide_splat(-2));
        const Wide3 new_a = moved(links->a, at, a, move), new_b = moved(links->b, at, b, move_b);
        const Wide3 new_c = moved(is_looped ? links->a : links->c, at, is_looped ? new_a : c, move_c);
        if (!is_looped)
            WIDE3_STORE(links->a, at, position, new_a);
        WIDE3_STORE(links->b, at, position, new_b);
        WIDE3_STORE(links->c, at, position, new_c);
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
            solve_bends(&links, 0, false);
        else if (pass->turned_count == 1 && links.a == links.c)
            solve_bends(&links, 1, true);
        else if (pass->turned_count == 1)
            solve_bends(&links, 1, false);
        else if (links.a == links.c)
            solve_bends(&links, 2, true);
        else
            solve_bends(&links, 2, false);
    }
}
