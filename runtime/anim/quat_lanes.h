/* Eight quaternions at once, for kernels.
 *
 * Slerp needs sin(t a) / sin(a) given only cos(a). That is a power series in cos(a) - 1 whose coefficients depend on t
 * alone (David Eberly, "A Fast and Accurate Algorithm for Computing SLERP"). Close rotations need three terms. For the
 * rest, the series is taken at half the angle and twice the t, where six terms reach float precision. */
#pragma once

#include "core/lanes.h"

typedef struct Lanes4 {
    Lanes x, y, z, w;
} Lanes4;

enum { SLERP_NEAR_TERMS = 3, SLERP_FAR_TERMS = 6 };
#define SLERP_NEAR_COSINE (1 - 1.0F / 32)

/* The coefficients for one t, for the weights of the start and of the end. */
typedef struct SlerpSeries {
    Lanes near[2][SLERP_NEAR_TERMS + 1], far[2][SLERP_FAR_TERMS + 1];
} SlerpSeries;

LANES_INLINE Lanes3 lanes3_at(const Lanes *rows)
{
    return (Lanes3){rows[0], rows[1], rows[2]};
}

LANES_INLINE Lanes4 lanes4_at(const Lanes *rows)
{
    return (Lanes4){rows[0], rows[1], rows[2], rows[3]};
}

LANES_INLINE Lanes4 lanes4_identity(void)
{
    return (Lanes4){.w = lanes_splat(1)};
}

LANES_INLINE Lanes lanes4_dot(Lanes4 a, Lanes4 b)
{
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

LANES_INLINE Lanes4 lanes4_scale(Lanes4 a, Lanes factor)
{
    return (Lanes4){a.x * factor, a.y * factor, a.z * factor, a.w * factor};
}

LANES_INLINE Lanes4 lanes4_mix(Lanes4 a, Lanes of_a, Lanes4 b, Lanes of_b)
{
    return (Lanes4){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b};
}

LANES_INLINE Lanes4 lanes4_select(LaneMask mask, Lanes4 where_set, Lanes4 elsewhere)
{
    return (Lanes4){lanes_select(mask, where_set.x, elsewhere.x), lanes_select(mask, where_set.y, elsewhere.y),
                    lanes_select(mask, where_set.z, elsewhere.z), lanes_select(mask, where_set.w, elsewhere.w)};
}

LANES_INLINE Lanes4 lanes4_normalize(Lanes4 q)
{
    return lanes4_scale(q, 1 / lanes_sqrt(lanes4_dot(q, q)));
}

/* `fallback` where `q` has no length, or too much for a float. */
LANES_INLINE Lanes4 lanes4_normalize_or(Lanes4 q, Lanes4 fallback)
{
    const Lanes length = lanes_sqrt(lanes4_dot(q, q));
    const LaneMask usable = lanes_less(lanes_splat(0), length) & lanes_less(length, lanes_splat(__builtin_inff()));
    return lanes4_select(usable, lanes4_scale(q, 1 / length), fallback);
}

/* `b` first, then `a`. */
LANES_INLINE Lanes4 lanes4_mul(Lanes4 a, Lanes4 b)
{
    return (Lanes4){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                    a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

LANES_INLINE void slerp_terms(Lanes *terms, int count, Lanes t)
{
    terms[0] = t;
#pragma GCC unroll 8
    for (int i = 1; i <= count; i++)
        terms[i] = terms[i - 1] * ((t * t - (float)(i * i)) * (1 / (float)(i * (2 * i + 1))));
}

/* `t` is from 0 to 1. The first serves only where slerp_is_near. */
LANES_INLINE void slerp_prepare_near(SlerpSeries *series, Lanes t)
{
    slerp_terms(series->near[0], SLERP_NEAR_TERMS, 1 - t);
    slerp_terms(series->near[1], SLERP_NEAR_TERMS, t);
}

LANES_INLINE void slerp_prepare(SlerpSeries *series, Lanes t)
{
    slerp_prepare_near(series, t);
    slerp_terms(series->far[0], SLERP_FAR_TERMS, 2 - 2 * t);
    slerp_terms(series->far[1], SLERP_FAR_TERMS, 2 * t);
}

/* The first four terms, by Estrin's scheme, which has a shorter dependency chain than Horner's. */
LANES_INLINE Lanes slerp_sum_near(const Lanes *terms, Lanes y)
{
    return (terms[0] + terms[1] * y) + (terms[2] + terms[3] * y) * (y * y);
}

LANES_INLINE Lanes slerp_sum_far(const Lanes *terms, Lanes y)
{
    const Lanes square = y * y;
    return slerp_sum_near(terms, y) + ((terms[4] + terms[5] * y) + terms[6] * square) * (square * square);
}

/* Here and below, `dot` is that of `a` and `b`. */
LANES_INLINE bool slerp_is_near(Lanes dot)
{
    return !lanes_bits(lanes_less(lanes_abs(dot), lanes_splat(SLERP_NEAR_COSINE)));
}

LANES_INLINE Lanes4 slerp_near(Lanes4 a, Lanes4 b, Lanes dot, const SlerpSeries *series)
{
    const Lanes y = lanes_abs(dot) - 1;
    return lanes4_mix(a, slerp_sum_near(series->near[0], y), b, lanes_flip(slerp_sum_near(series->near[1], y), dot));
}

/* The slow part of a far slerp, which a caller may start early. */
typedef struct HalfAngle {
    Lanes cosine_less_one, half_secant;
} HalfAngle;

LANES_INLINE HalfAngle slerp_halve(Lanes dot)
{
    const Lanes cosine = lanes_sqrt((lanes_abs(dot) + 1) * 0.5F);
    return (HalfAngle){cosine - 1, 0.5F / cosine};
}

LANES_INLINE Lanes4 slerp_far(Lanes4 a, Lanes4 b, Lanes dot, HalfAngle half, const SlerpSeries *series)
{
    const Lanes of_a = slerp_sum_far(series->far[0], half.cosine_less_one) * half.half_secant;
    const Lanes of_b = slerp_sum_far(series->far[1], half.cosine_less_one) * half.half_secant;
    return lanes4_mix(a, of_a, b, lanes_flip(of_b, dot));
}

/* Along the shorter arc between unit quaternions. */
LANES_INLINE Lanes4 lanes4_slerp(Lanes4 a, Lanes4 b, const SlerpSeries *series)
{
    const Lanes dot = lanes4_dot(a, b);
    return slerp_is_near(dot) ? slerp_near(a, b, dot, series) : slerp_far(a, b, dot, slerp_halve(dot), series);
}

LANES_INLINE Lanes4 lanes4_nlerp(Lanes4 a, Lanes4 b, Lanes t)
{
    return lanes4_normalize(lanes4_mix(a, 1 - t, b, lanes_flip(t, lanes4_dot(a, b))));
}
