/* Refitting and searching the bounding-volume tree; see aabb_tree.h. */
#include "sim/collision/aabb_tree.h"

typedef struct Refit {
    MovingAabb *nodes;
    int first, end;
    LeafFitter fit;
    void *context;
} Refit;

static void refit_branch(const Refit *refit, AabbBranch branch)
{
    if (branch.first >= refit->end || branch.first + branch.count <= refit->first)
        return;
    if (branch.count == 1) {
        refit->fit(refit->context, branch.first, &refit->nodes[branch.node]);
        return;
    }
    const AabbBranch a = aabb_branch_half(branch, false), b = aabb_branch_half(branch, true);
    refit_branch(refit, a);
    refit_branch(refit, b);
    refit->nodes[branch.node] = moving_aabb_union(&refit->nodes[a.node], &refit->nodes[b.node]);
}

void KERNEL(aabb_tree_refit)(AabbTree *tree, int first, int end, LeafFitter fit, void *context)
{
    refit_branch(&(Refit){tree->nodes, first, end, fit, context}, aabb_tree_root(tree));
}

void KERNEL(aabb_tree_refit_branch)(AabbTree *tree, AabbBranch branch, LeafFitter fit, void *context)
{
    refit_branch(&(Refit){tree->nodes, 0, tree->leaf_count, fit, context}, branch);
}

void KERNEL(aabb_tree_query)(const AabbTree *tree, const MovingAabb *bounds, LeafVisitor visit, void *context)
{
    AabbBranch waiting[32]; /* a second half for each level */
    int count = 0;
    for (AabbBranch branch = aabb_tree_root(tree); branch.count > 0;) {
        const bool meets = moving_aabbs_meet(&tree->nodes[branch.node], bounds);
        if (meets && branch.count > 1) {
            waiting[count++] = aabb_branch_half(branch, true);
            branch = aabb_branch_half(branch, false);
            continue;
        }
        if (meets)
            visit(context, branch.first);
        if (count == 0)
            return;
        branch = waiting[--count];
    }
}

typedef struct SelfSearch {
    const MovingAabb *nodes;
    LeafPairVisitor visit;
    void *context;
} SelfSearch;

static bool pairs_between(const SelfSearch *search, AabbBranch a, AabbBranch b)
{
    if (!moving_aabbs_meet(&search->nodes[a.node], &search->nodes[b.node]))
        return true;
    if (a.count == 1 && b.count == 1)
        return search->visit(search->context, a.first, b.first);
    if (a.count >= b.count)
        return pairs_between(search, aabb_branch_half(a, false), b) &&
               pairs_between(search, aabb_branch_half(a, true), b);
    return pairs_between(search, a, aabb_branch_half(b, false)) && pairs_between(search, a, aabb_branch_half(b, true));
}

static bool pairs_within(const SelfSearch *search, AabbBranch branch)
{
    if (branch.count == 1)
        return search->visit(search->context, branch.first, branch.first);
    const AabbBranch a = aabb_branch_half(branch, false), b = aabb_branch_half(branch, true);
    return pairs_within(search, a) && pairs_within(search, b) && pairs_between(search, a, b);
}

void KERNEL(aabb_tree_self_pairs)(const AabbTree *tree, LeafPairVisitor visit, void *context)
{
    if (tree->leaf_count > 0)
        pairs_within(&(SelfSearch){tree->nodes, visit, context}, aabb_tree_root(tree));
}

typedef struct PairSearch {
    Lanes shares, offset; /* of the window on b */
    const MovingAabb *a_nodes, *b_nodes;
    LeafListVisitor visit;
    void *context;
} PairSearch;

LANES_INLINE Lanes through_window(const PairSearch *search, Lanes corner)
{
    const HalfLanes start = lanes_half(corner, 0), change = lanes_half(corner, 1) - start;
    return lanes_join(start, start) + lanes_join(change, change) * search->shares + search->offset;
}

/* Adds the pairs of halves that meet, with no branch on whether they do. A leaf's halves are nothing, and itself. */
LANES_INLINE int add_halves(const PairSearch *search, BranchPair pair, bool splits_a, BranchPair *found, int count)
{
    const bool is_self = search->a_nodes == search->b_nodes;
#pragma GCC unroll 2
    for (int j = 0; j < 2; j++) {
        const AabbBranch b = aabb_branch_half(pair.b, j);
        const MovingAabb *node = &search->b_nodes[b.node];
        const MovingAabb bounds = {through_window(search, node->low), through_window(search, node->high)};
#pragma GCC unroll 2
        for (int i = !splits_a; i < 2; i++) {
            const AabbBranch a = splits_a ? aabb_branch_half(pair.a, i) : pair.a;
            found[count] = (BranchPair){a, b};
            count += (a.count > 0) & (b.count > 0) & (!is_self | (b.first + b.count > a.first)) &
                     moving_aabbs_meet(&search->a_nodes[a.node], &bounds);
        }
    }
    return count;
}

/* Breadth first, a short list at a time. The levels are how many are left below each tree's branches. */
static bool descend(const PairSearch *search, const BranchPair *pairs, int count, int a_levels, int b_levels)
{
    if (a_levels == 0 && b_levels == 0)
        return search->visit(search->context, pairs, count);
    enum { LISTED_PAIRS = 128 };
    BranchPair found[LISTED_PAIRS + 4];
    const bool splits_a = a_levels >= b_levels;
    for (int i = 0; i < count;) {
        int listed = 0;
        for (; i < count && listed < LISTED_PAIRS; i++)
            listed = splits_a ? add_halves(search, pairs[i], true, found, listed)
                              : add_halves(search, pairs[i], false, found, listed);
        if (listed > 0 && !descend(search, found, listed, a_levels - splits_a, b_levels - (b_levels > 0)))
            return false;
    }
    return true;
}

static int levels_below(AabbBranch branch)
{
    return branch.count > 1 ? 32 - __builtin_clz((unsigned)branch.count - 1) : 0;
}

void KERNEL(aabb_tree_pairs)(const AabbTree *a, AabbBranch branch, const AabbTree *b, const AabbWindow *window,
                             LeafListVisitor visit, void *context)
{
    const Lanes shares = lanes_join(lanes_half(lanes_splat(window->start), 0),
                                    lanes_half(lanes_splat(window->start + window->length), 0));
    const PairSearch search = {shares, lanes_join(window->offset, window->offset), a->nodes, b->nodes, visit, context};
    const BranchPair roots = {branch, aabb_tree_root(b)};
    if (b->leaf_count > 0)
        descend(&search, &roots, 1, levels_below(roots.a), levels_below(roots.b));
}
