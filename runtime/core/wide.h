/* The lanes of one block, or of two side by side: a kernel that is written over these is also compiled for AVX-512
 * (see cpu.h). Data keeps its layout in blocks of eight, and each block keeps the bits that lanes.h gives it.
 *
 * Sixteen lanes also compile without AVX-512, so that any machine can test a kernel at that width. */
#pragma once

#include "core/lanes_shuffle.h"

#include <stddef.h>

#ifndef KERNEL_WIDE

enum { WIDE_BLOCKS = 1 };
typedef Lanes Wide;
typedef Lanes3 Wide3;

LANES_INLINE Wide wide_join(Lanes first, Lanes last)
{
    (void)last;
    return first;
}

LANES_INLINE Lanes wide_block(Wide a, int which)
{
    (void)which;
    return a;
}

#else

enum { WIDE_BLOCKS = 2 };
typedef float Wide __attribute__((vector_size(64)));

typedef struct Wide3 {
    Wide x, y, z;
} Wide3;

typedef union WideBlocks {
    Wide wide;
    Lanes blocks[WIDE_BLOCKS];
} WideBlocks;

LANES_INLINE Wide wide_join(Lanes first, Lanes last)
{
#ifdef KERNEL_AVX512
    return _mm512_insertf32x8(_mm512_castps256_ps512(first), last, 1);
#else
    return (WideBlocks){.blocks = {first, last}}.wide;
#endif
}

LANES_INLINE Lanes wide_block(Wide a, int which)
{
#ifdef KERNEL_AVX512
    return which ? _mm512_extractf32x8_ps(a, 1) : _mm512_castps512_ps256(a);
#else
    return (WideBlocks){.wide = a}.blocks[which];
#endif
}

#endif

/* These are the functions of lanes.h and lanes_shuffle.h, on each block by itself. */
#ifdef KERNEL_AVX512

LANES_INLINE Wide wide_sqrt(Wide a)
{
    return _mm512_sqrt_ps(a);
}

LANES_INLINE Wide wide_max(Wide a, Wide b)
{
    return _mm512_max_ps(a, b);
}

LANES_INLINE Wide wide_where_positive(Wide test, Wide where_so, Wide elsewhere)
{
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(_mm512_setzero_ps(), test, _CMP_LT_OS), elsewhere, where_so);
}

LANES_INLINE Wide wide_next(Wide a)
{
    return _mm512_permutexvar_ps(_mm512_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8), a);
}

LANES_INLINE Wide wide_previous(Wide a)
{
    return _mm512_permutexvar_ps(_mm512_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6, 15, 8, 9, 10, 11, 12, 13, 14), a);
}

#else

LANES_INLINE Wide wide_sqrt(Wide a)
{
    return wide_join(lanes_sqrt(wide_block(a, 0)), lanes_sqrt(wide_block(a, 1)));
}

LANES_INLINE Wide wide_max(Wide a, Wide b)
{
    return wide_join(lanes_max(wide_block(a, 0), wide_block(b, 0)), lanes_max(wide_block(a, 1), wide_block(b, 1)));
}

LANES_INLINE Wide wide_where_positive(Wide test, Wide where_so, Wide elsewhere)
{
    const Lanes zero = lanes_splat(0);
    return wide_join(
        lanes_select(lanes_less(zero, wide_block(test, 0)), wide_block(where_so, 0), wide_block(elsewhere, 0)),
        lanes_select(lanes_less(zero, wide_block(test, 1)), wide_block(where_so, 1), wide_block(elsewhere, 1)));
}

LANES_INLINE Wide wide_next(Wide a)
{
    return wide_join(lanes_next(wide_block(a, 0)), lanes_next(wide_block(a, 1)));
}

LANES_INLINE Wide wide_previous(Wide a)
{
    return wide_join(lanes_previous(wide_block(a, 0)), lanes_previous(wide_block(a, 1)));
}

#endif

/* Which items of an array go side by side. They may be the same one. At the width of one block, `last` is not used. */
typedef struct WideIndex {
    ptrdiff_t first, last;
} WideIndex;

/* For a loop that steps by WIDE_BLOCKS up to `end`. */
LANES_INLINE WideIndex wide_index(ptrdiff_t first, ptrdiff_t end)
{
    return (WideIndex){first, WIDE_BLOCKS > 1 && first + 1 < end ? first + 1 : first};
}

LANES_INLINE void wide_store(Lanes *first, Lanes *last, Wide a)
{
    *first = wide_block(a, 0);
    if (WIDE_BLOCKS > 1)
        *last = wide_block(a, 1);
}

LANES_INLINE Wide3 wide3_load(const Lanes3 *first, const Lanes3 *last)
{
    return (Wide3){wide_join(first->x, last->x), wide_join(first->y, last->y), wide_join(first->z, last->z)};
}

LANES_INLINE void wide3_store(Lanes3 *first, Lanes3 *last, Wide3 a)
{
    wide_store(&first->x, &last->x, a.x);
    wide_store(&first->y, &last->y, a.y);
    wide_store(&first->z, &last->z, a.z);
}

/* A member of the structs of an array, at a WideIndex. */
#define WIDE_LOAD(array, at, member) wide_join((array)[(at).first].member, (array)[(at).last].member)
#define WIDE3_LOAD(array, at, member) wide3_load(&(array)[(at).first].member, &(array)[(at).last].member)
#define WIDE3_STORE(array, at, member, a) wide3_store(&(array)[(at).first].member, &(array)[(at).last].member, a)

LANES_INLINE bool wide_all_less(Wide a, Wide b)
{
    const LaneMask less =
        lanes_less(wide_block(a, 0), wide_block(b, 0)) & lanes_less(wide_block(a, 1), wide_block(b, 1));
    return lanes_bits(less) == (1U << LANE_COUNT) - 1;
}

LANES_INLINE Wide wide_repeat(Lanes a)
{
    return wide_join(a, a);
}

LANES_INLINE Wide wide_splat(float x)
{
    return wide_repeat(lanes_splat(x));
}

LANES_INLINE Wide3 wide3_repeat(const Lanes3 *a)
{
    return wide3_load(a, a);
}

LANES_INLINE Wide3 wide3_add(Wide3 a, Wide3 b)
{
    return (Wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANES_INLINE Wide3 wide3_sub(Wide3 a, Wide3 b)
{
    return (Wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANES_INLINE Wide3 wide3_scale(Wide3 a, Wide factor)
{
    return (Wide3){a.x * factor, a.y * factor, a.z * factor};
}

LANES_INLINE Wide wide3_dot(Wide3 a, Wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANES_INLINE Wide wide3_square_above_zero(Wide3 a)
{
    return wide3_dot(a, a) + wide_splat(1e-30F);
}

LANES_INLINE Wide wide3_length_above_zero(Wide3 a)
{
    return wide_sqrt(wide3_square_above_zero(a));
}

LANES_INLINE Wide3 wide3_next(Wide3 a)
{
    return (Wide3){wide_next(a.x), wide_next(a.y), wide_next(a.z)};
}

LANES_INLINE Wide3 wide3_previous(Wide3 a)
{
    return (Wide3){wide_previous(a.x), wide_previous(a.y), wide_previous(a.z)};
}
