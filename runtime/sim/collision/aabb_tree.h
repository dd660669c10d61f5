/* The bounding-volume tree: a balanced binary tree of axis-aligned bounding boxes over leaves that are in a fixed
 * order. It is refitted rather than rebuilt, so it is only as good as that order; see core/spatial_sort.h.
 *
 * Bounds are kept at the start and at the end of a span of time. Two that are apart the same way at both are apart in
 * between, however fast they go together. */
#pragma once

#include "core/aabb.h"
#include "core/cpu.h"
#include "core/lanes.h"

/* x, y and z at the start are in lanes 0 to 2, and at the end in lanes 4 to 6. The other two lanes are 0. */
typedef struct MovingAabb {
    Lanes low, high;
} MovingAabb;

/* Of something that stays still; rounded outward. */
MovingAabb moving_aabb_from(Aabb bounds);

LANES_INLINE MovingAabb moving_aabb_union(const MovingAabb *a, const MovingAabb *b)
{
    return (MovingAabb){lanes_min(a->low, b->low), lanes_max(a->high, b->high)};
}

LANES_INLINE bool moving_aabbs_meet(const MovingAabb *a, const MovingAabb *b)
{
    const unsigned below = lanes_bits(lanes_less(a->high, b->low)), above = lanes_bits(lanes_less(b->high, a->low));
    return ((below & below >> 4) | (above & above >> 4)) == 0;
}

/* Each node is followed by those of its first half, then those of its second. The caller owns them. */
typedef struct AabbTree {
    MovingAabb *nodes; /* twice as many as there are leaves */
    int leaf_count;
} AabbTree;

/* A node, and the leaves under it. */
typedef struct AabbBranch {
    int node, first, count;
} AabbBranch;

static inline AabbBranch aabb_tree_root(const AabbTree *tree)
{
    return (AabbBranch){0, 0, tree->leaf_count};
}

static inline AabbBranch aabb_branch_half(AabbBranch branch, bool second)
{
    const int half = branch.count / 2;
    return second ? (AabbBranch){branch.node + 2 * half, branch.first + half, branch.count - half}
                  : (AabbBranch){branch.node + 1, branch.first, half};
}

typedef void (*LeafFitter)(void *context, int leaf, MovingAabb *bounds);
typedef void (*LeafVisitor)(void *context, int leaf);
typedef bool (*LeafPairVisitor)(void *context, int a, int b); /* false ends the search */

/* Fits the leaves from `first` up to `end`, and the nodes above them. */
KERNEL_DECLARE(void, aabb_tree_refit, (AabbTree * tree, int first, int end, LeafFitter fit, void *context));

/* Fits a branch, and nothing above it. */
KERNEL_DECLARE(void, aabb_tree_refit_branch, (AabbTree * tree, AabbBranch branch, LeafFitter fit, void *context));

/* The leaves that meet `bounds`, in order. */
KERNEL_DECLARE(void, aabb_tree_query,
               (const AabbTree *tree, const MovingAabb *bounds, LeafVisitor visit, void *context));

/* Each leaf with itself, and each pair of leaves that meet, with the lower first. The order depends on the count of
 * leaves alone. */
KERNEL_DECLARE(void, aabb_tree_self_pairs, (const AabbTree *tree, LeafPairVisitor visit, void *context));

/* Part of a tree's span of time, as seen from another's origin. */
typedef struct AabbWindow {
    HalfLanes offset;    /* to the tree's own origin; w is 0 */
    float start, length; /* as shares of its span */
} AabbWindow;

typedef struct BranchPair {
    AabbBranch a, b;
} BranchPair;

typedef bool (*LeafListVisitor)(void *context, const BranchPair *leaves, int count); /* false ends the search */

/* Each leaf under a branch of `a` with each leaf of `b` that it meets. Where they are one tree, only those of `b` that
 * are no earlier. */
KERNEL_DECLARE(void, aabb_tree_pairs,
               (const AabbTree *a, AabbBranch branch, const AabbTree *b, const AabbWindow *window,
                LeafListVisitor visit, void *context));

/* The leaves that a ray meets at the end of their time. A visit may shorten `*distance`. */
void aabb_tree_cast(const AabbTree *tree, Vec3 origin, Vec3 direction, const double *distance, LeafVisitor visit,
                    void *context);
