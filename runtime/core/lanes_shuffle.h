/* Moving floats between lanes, for the solver's kernels. */
#pragma once

#include "core/lanes.h"
#include "core/vec3.h"

/* Any floats of `a` and then `b`, by constant indexes. gcc has the first builtin only from version 12. */
#if __has_builtin(__builtin_shufflevector)
#define LANES_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define HALF_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define LANES_PICK(a, b, ...) __builtin_shuffle(a, b, (LaneMask){__VA_ARGS__})
#define HALF_PICK(a, b, ...) __builtin_shuffle(a, b, (HalfMask){__VA_ARGS__})
#endif

/* In each half: four of the eight floats of that half of `a` (0 to 3) and of `b` (4 to 7). */
#ifdef __AVX2__
#define UPPER_INDEX(i) ((i) < 4 ? (i) + 4 : (i) + 8)
#define LOWER_INDEX(i) ((i) < 4 ? (i) : (i) + 4)
#define LANES_SHUFFLE(a, b, i, j, k, l)                                                                                \
    LANES_PICK(a, b, LOWER_INDEX(i), LOWER_INDEX(j), LOWER_INDEX(k), LOWER_INDEX(l), UPPER_INDEX(i), UPPER_INDEX(j),   \
               UPPER_INDEX(k), UPPER_INDEX(l))
#else
#define LANES_SHUFFLE(a, b, i, j, k, l)                                                                                \
    lanes_join(HALF_PICK(lanes_half(a, 0), lanes_half(b, 0), i, j, k, l),                                              \
               HALF_PICK(lanes_half(a, 1), lanes_half(b, 1), i, j, k, l))
#endif

/* Lane i takes lane i + 1, and the last takes the first. */
LANES_INLINE Lanes lanes_next(Lanes a)
{
#ifdef __AVX2__
    return LANES_PICK(a, a, 1, 2, 3, 4, 5, 6, 7, 0);
#else
    const Lanes swapped = lanes_join(lanes_half(a, 1), lanes_half(a, 0));
    return LANES_SHUFFLE(a, swapped, 1, 2, 3, 4);
#endif
}

LANES_INLINE Lanes lanes_previous(Lanes a)
{
#ifdef __AVX2__
    return LANES_PICK(a, a, 7, 0, 1, 2, 3, 4, 5, 6);
#else
    const Lanes swapped = lanes_join(lanes_half(a, 1), lanes_half(a, 0));
    return LANES_SHUFFLE(swapped, a, 3, 4, 5, 6);
#endif
}

LANES_INLINE Lanes3 lanes3_next(Lanes3 a)
{
    return (Lanes3){lanes_next(a.x), lanes_next(a.y), lanes_next(a.z)};
}

LANES_INLINE Lanes3 lanes3_previous(Lanes3 a)
{
    return (Lanes3){lanes_previous(a.x), lanes_previous(a.y), lanes_previous(a.z)};
}

/* Eight Float4s: vector i holds number i in its lower half and number i + 4 in its upper. Transposed, it is their x,
 * y, z and w; transposed again, it is as it was. */
typedef struct Quads {
    Lanes a, b, c, d;
} Quads;

LANES_INLINE Quads quads_transpose(Quads q)
{
    const Lanes ab_low = LANES_SHUFFLE(q.a, q.b, 0, 4, 1, 5), ab_high = LANES_SHUFFLE(q.a, q.b, 2, 6, 3, 7);
    const Lanes cd_low = LANES_SHUFFLE(q.c, q.d, 0, 4, 1, 5), cd_high = LANES_SHUFFLE(q.c, q.d, 2, 6, 3, 7);
    return (Quads){LANES_SHUFFLE(ab_low, cd_low, 0, 1, 4, 5), LANES_SHUFFLE(ab_low, cd_low, 2, 3, 6, 7),
                   LANES_SHUFFLE(ab_high, cd_high, 0, 1, 4, 5), LANES_SHUFFLE(ab_high, cd_high, 2, 3, 6, 7)};
}

LANES_INLINE Lanes3 quads_to_lanes3(Quads q)
{
    const Quads components = quads_transpose(q);
    return (Lanes3){components.a, components.b, components.c};
}

/* With a w of 0. */
LANES_INLINE Quads quads_from_lanes3(Lanes3 a)
{
    return quads_transpose((Quads){a.x, a.y, a.z, lanes_splat(0)});
}

/* `items` is aligned to 16 bytes, here and below. */
LANES_INLINE Lanes pair_load(const Float4 *items, size_t low, size_t high)
{
    return lanes_join(*(const HalfLanes *)&items[low], *(const HalfLanes *)&items[high]);
}

LANES_INLINE void pair_store(Float4 *items, size_t low, size_t high, Lanes pair)
{
    *(HalfLanes *)&items[low] = lanes_half(pair, 0);
    *(HalfLanes *)&items[high] = lanes_half(pair, 1);
}

LANES_INLINE Quads quads_load(const Float4 items[LANE_COUNT])
{
    return (Quads){pair_load(items, 0, 4), pair_load(items, 1, 5), pair_load(items, 2, 6), pair_load(items, 3, 7)};
}

LANES_INLINE Quads quads_gather(const Float4 *items, const int32_t at[LANE_COUNT])
{
    return (Quads){pair_load(items, at[0], at[4]), pair_load(items, at[1], at[5]), pair_load(items, at[2], at[6]),
                   pair_load(items, at[3], at[7])};
}

LANES_INLINE void quads_scatter(Float4 *items, const int32_t at[LANE_COUNT], Quads q)
{
    pair_store(items, at[0], at[4], q.a);
    pair_store(items, at[1], at[5], q.b);
    pair_store(items, at[2], at[6], q.c);
    pair_store(items, at[3], at[7], q.d);
}

LANES_INLINE void quads_store(Float4 items[LANE_COUNT], Quads q)
{
    quads_scatter(items, (const int32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, q);
}

/* The length of `a`, kept just above zero so that it can be divided by. */
LANES_INLINE Lanes lanes3_length_above_zero(Lanes3 a)
{
    return lanes_sqrt(lanes3_dot(a, a) + lanes_splat(1e-30F));
}
