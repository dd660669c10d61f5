/* The bounds of some blocks of points over a substep. For kernels. */
#pragma once

#include "core/lanes_shuffle.h"
#include "sim/particles.h"

/* The first three lanes are the least x, y and z, and the next three are the greatest, negated. So the union of two is
 * their minimum. */
typedef struct PointBounds {
    Lanes sides;
    float travel; /* the most that a point moved along any axis in the substep; the sides allow for it */
} PointBounds;

LANES_INLINE float bounds_low(Lanes sides, int axis)
{
    return sides[axis];
}

LANES_INLINE float bounds_high(Lanes sides, int axis)
{
    return -sides[3 + axis];
}

/* The least lane of each of eight vectors, by folding pairs together. */
LANES_INLINE Lanes fold_within_halves(Lanes a, Lanes b)
{
    return lanes_min(LANES_PICK(a, b, 0, 2, 8, 10, 4, 6, 12, 14), LANES_PICK(a, b, 1, 3, 9, 11, 5, 7, 13, 15));
}

LANES_INLINE Lanes least_of_each(const Lanes v[LANE_COUNT])
{
    const Lanes a = fold_within_halves(fold_within_halves(v[0], v[1]), fold_within_halves(v[2], v[3]));
    const Lanes b = fold_within_halves(fold_within_halves(v[4], v[5]), fold_within_halves(v[6], v[7]));
    return lanes_min(lanes_join(lanes_half(a, 0), lanes_half(b, 0)), lanes_join(lanes_half(a, 1), lanes_half(b, 1)));
}

/* Around where the free points would be after `ahead` seconds more. With none, the bounds are inside out and meet
 * nothing. */
LANES_INLINE PointBounds bound_points(const ParticleBlock *blocks, int first, int end, float ahead, float seconds)
{
    Lanes3 low = lanes3_splat(INFINITY, INFINITY, INFINITY), high = lanes3_splat(-INFINITY, -INFINITY, -INFINITY);
    Lanes speed = lanes_splat(0);
    for (int i = first; i < end; i++) {
        /* A held point becomes NaN, which lanes_min and lanes_max pass over. */
        const LaneMask held = ~block_is_free(&blocks[i]);
        const Lanes3 v = blocks[i].velocity;
        const Lanes3 p =
            ahead > 0 ? lanes3_add(blocks[i].position, lanes3_scale(v, lanes_splat(ahead))) : blocks[i].position;
        const Lanes3 at = {(Lanes)((LaneMask)p.x | held), (Lanes)((LaneMask)p.y | held), (Lanes)((LaneMask)p.z | held)};
        low = (Lanes3){lanes_min(at.x, low.x), lanes_min(at.y, low.y), lanes_min(at.z, low.z)};
        high = (Lanes3){lanes_max(at.x, high.x), lanes_max(at.y, high.y), lanes_max(at.z, high.z)};
        speed = lanes_max(lanes_max(lanes_abs(v.x), lanes_max(lanes_abs(v.y), lanes_abs(v.z))), speed);
    }
    const Lanes least = least_of_each((Lanes[]){low.x, low.y, low.z, -high.x, -high.y, -high.z, -speed, speed});
    const float travel = -least[6] * seconds;
    return (PointBounds){least - travel, travel};
}
