/* What the bounding-volume tree does in double precision: taking bounds in, and casting rays. */
#include "sim/collision/aabb_tree.h"

#include <float.h>

/* Outward by more than a float's rounding, and than a ray's. */
static float widen(double x, double side)
{
    return (float)(x + side * (2 * FLT_EPSILON * fabs(x) + FLT_EPSILON));
}

MovingAabb moving_aabb_from(Aabb bounds)
{
    if (aabb_is_empty(bounds))
        return (MovingAabb){lanes_splat(INFINITY), lanes_splat(-INFINITY)};
    const HalfLanes low = {widen(bounds.low.x, -1), widen(bounds.low.y, -1), widen(bounds.low.z, -1), 0};
    const HalfLanes high = {widen(bounds.high.x, 1), widen(bounds.high.y, 1), widen(bounds.high.z, 1), 0};
    return (MovingAabb){lanes_join(low, low), lanes_join(high, high)};
}

typedef struct Cast {
    const MovingAabb *nodes;
    double origin[3], inverse[3];
    const double *distance;
    LeafVisitor visit;
    void *context;
} Cast;

/* The slab test: where the ray enters the bounds, or NaN. Along an axis that the ray does not travel, the products are
 * infinite, or NaN on a face, which the comparisons pass over. */
static double entry(const Cast *cast, const MovingAabb *bounds)
{
    double first = 0, last = *cast->distance;
    for (int axis = 0; axis < 3; axis++) {
        const bool forward = cast->inverse[axis] > 0;
        const double to_low = (bounds->low[4 + axis] - cast->origin[axis]) * cast->inverse[axis];
        const double to_high = (bounds->high[4 + axis] - cast->origin[axis]) * cast->inverse[axis];
        const double in = forward ? to_low : to_high, out = forward ? to_high : to_low;
        first = in > first ? in : first;
        last = out < last ? out : last;
    }
    return first <= last && first < INFINITY ? first : NAN;
}

/* The nearer half goes first, since a hit there may spare the other. */
static void cast_branch(const Cast *cast, AabbBranch branch)
{
    if (branch.count == 1) {
        cast->visit(cast->context, branch.first);
        return;
    }
    const AabbBranch halves[] = {aabb_branch_half(branch, false), aabb_branch_half(branch, true)};
    const double entries[] = {entry(cast, &cast->nodes[halves[0].node]), entry(cast, &cast->nodes[halves[1].node])};
    const int nearer = entries[1] < entries[0];
    for (int i = 0; i < 2; i++)
        if (entries[nearer ^ i] <= *cast->distance)
            cast_branch(cast, halves[nearer ^ i]);
}

void aabb_tree_cast(const AabbTree *tree, Vec3 origin, Vec3 direction, const double *distance, LeafVisitor visit,
                    void *context)
{
    const Cast cast = {tree->nodes,
                       {origin.x, origin.y, origin.z},
                       {1 / direction.x, 1 / direction.y, 1 / direction.z},
                       distance,
                       visit,
                       context};
    if (tree->leaf_count > 0 && !isnan(entry(&cast, &tree->nodes[0])))
        cast_branch(&cast, aabb_tree_root(tree));
}
