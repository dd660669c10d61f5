/* Eight floats at once. A kernel is written once over these and compiled for each vector path (see cpu.h).
 *
 * Every operation here, and + - * / on the types, is exactly rounded lane by lane, so all paths give the same bits.
 * That rules out fused multiply-add and approximate reciprocals. Compare through the functions below, not with
 * operators: without AVX, gcc takes a 32-byte comparison apart into scalars. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <xmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { LANE_COUNT = 8 };

/* The alignment is spelled out so that structs have one layout on every path. */
typedef float Lanes __attribute__((vector_size(32), aligned(32), may_alias));
typedef int32_t LaneMask __attribute__((vector_size(32), aligned(32), may_alias)); /* all ones or all zeros */
typedef float HalfLanes __attribute__((vector_size(16), may_alias));
typedef int32_t HalfMask __attribute__((vector_size(16), may_alias));

typedef struct Lanes3 {
    Lanes x, y, z;
} Lanes3;

typedef union LaneHalves {
    Lanes lanes;
    LaneMask mask;
    HalfLanes half[2];
    HalfMask half_mask[2];
} LaneHalves;

#define LANES_INLINE static inline __attribute__((always_inline))

/* How many vectors hold `count` floats. */
LANES_INLINE int lanes_needed(int count)
{
    return (count + LANE_COUNT - 1) / LANE_COUNT;
}

LANES_INLINE Lanes lanes_splat(float x)
{
    return (Lanes){x, x, x, x, x, x, x, x};
}

/* Loads and stores take any alignment. */
LANES_INLINE Lanes lanes_load(const float *from)
{
    typedef float Unaligned __attribute__((vector_size(32), aligned(4), may_alias));
    return *(const Unaligned *)from;
}

LANES_INLINE void lanes_store(float *to, Lanes a)
{
    typedef float Unaligned __attribute__((vector_size(32), aligned(4), may_alias));
    *(Unaligned *)to = a;
}

LANES_INLINE Lanes lanes_join(HalfLanes low, HalfLanes high)
{
#ifdef __AVX2__
    return _mm256_set_m128(high, low);
#else
    return (LaneHalves){.half = {low, high}}.lanes;
#endif
}

LANES_INLINE HalfLanes lanes_half(Lanes a, int which)
{
#ifdef __AVX2__
    return which ? _mm256_extractf128_ps(a, 1) : _mm256_castps256_ps128(a);
#else
    return (LaneHalves){.lanes = a}.half[which];
#endif
}

LANES_INLINE HalfLanes half_lanes_sqrt(HalfLanes a)
{
#if defined(__x86_64__)
    return _mm_sqrt_ps(a);
#elif defined(__aarch64__)
    return vsqrtq_f32(a);
#else
    return (HalfLanes){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
#endif
}

LANES_INLINE Lanes lanes_sqrt(Lanes a)
{
#ifdef __AVX2__
    return _mm256_sqrt_ps(a);
#else
    return lanes_join(half_lanes_sqrt(lanes_half(a, 0)), half_lanes_sqrt(lanes_half(a, 1)));
#endif
}

/* False in a lane that holds NaN. */
LANES_INLINE LaneMask lanes_less(Lanes a, Lanes b)
{
#ifdef __AVX2__
    return a < b;
#else
    return (LaneHalves){.half_mask = {lanes_half(a, 0) < lanes_half(b, 0), lanes_half(a, 1) < lanes_half(b, 1)}}.mask;
#endif
}

LANES_INLINE Lanes lanes_select(LaneMask mask, Lanes where_set, Lanes elsewhere)
{
#ifdef __AVX2__
    return _mm256_blendv_ps(elsewhere, where_set, (Lanes)mask);
#else
    return (Lanes)(((LaneMask)where_set & mask) | ((LaneMask)elsewhere & ~mask));
#endif
}

/* `a` where the mask is set, and zero elsewhere. */
LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a)
{
    return (Lanes)((LaneMask)a & mask);
}

/* Bit i is the top bit of lane i of the mask. */
LANES_INLINE unsigned lanes_bits(LaneMask mask)
{
#ifdef __AVX2__
    return (unsigned)_mm256_movemask_ps((Lanes)mask);
#elif defined(__x86_64__)
    return (unsigned)(_mm_movemask_ps(lanes_half((Lanes)mask, 0)) | _mm_movemask_ps(lanes_half((Lanes)mask, 1)) << 4);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        bits |= (unsigned)mask[lane] >> 31 << lane;
    return bits;
#endif
}

/* Both give `b` where either is NaN or the two are equal, as x86 does. */
LANES_INLINE Lanes lanes_min(Lanes a, Lanes b)
{
#ifdef __AVX2__
    return _mm256_min_ps(a, b);
#else
    return lanes_select(lanes_less(a, b), a, b);
#endif
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b)
{
#ifdef __AVX2__
    return _mm256_max_ps(a, b);
#else
    return lanes_select(lanes_less(b, a), a, b);
#endif
}

LANES_INLINE Lanes lanes_abs(Lanes a)
{
    return (Lanes)((LaneMask)a & INT32_MAX);
}

/* `a`, negated where the sign bit of `sign` is set. */
LANES_INLINE Lanes lanes_flip(Lanes a, Lanes sign)
{
    return (Lanes)((LaneMask)a ^ ((LaneMask)sign & INT32_MIN));
}

/* The sum of the lanes, in one fixed order. */
LANES_INLINE float lanes_sum(Lanes a)
{
    const HalfLanes half = lanes_half(a, 0) + lanes_half(a, 1);
    return (half[0] + half[1]) + (half[2] + half[3]);
}

LANES_INLINE Lanes3 lanes3_splat(float x, float y, float z)
{
    return (Lanes3){lanes_splat(x), lanes_splat(y), lanes_splat(z)};
}

LANES_INLINE Lanes3 lanes3_add(Lanes3 a, Lanes3 b)
{
    return (Lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANES_INLINE Lanes3 lanes3_sub(Lanes3 a, Lanes3 b)
{
    return (Lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANES_INLINE Lanes3 lanes3_scale(Lanes3 a, Lanes factor)
{
    return (Lanes3){a.x * factor, a.y * factor, a.z * factor};
}

LANES_INLINE Lanes lanes3_dot(Lanes3 a, Lanes3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANES_INLINE Lanes3 lanes3_cross(Lanes3 a, Lanes3 b)
{
    return (Lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANES_INLINE Lanes3 lanes3_select(LaneMask mask, Lanes3 where_set, Lanes3 elsewhere)
{
    return (Lanes3){lanes_select(mask, where_set.x, elsewhere.x), lanes_select(mask, where_set.y, elsewhere.y),
                    lanes_select(mask, where_set.z, elsewhere.z)};
}
