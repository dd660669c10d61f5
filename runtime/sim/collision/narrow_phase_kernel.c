/* From two trees down to pairs of faces whose bounds meet. Each stage makes a list for the next, and has few branches,
 * since no processor can foresee which bounds will meet. */
#include "sim/collision/face_pairs.h"
#include "sim/tolerances.h"

enum { LEAF_PAIR_FACES = LANE_COUNT * LANE_COUNT, LISTED_FACES = 256 };

/* Around a leaf's faces throughout, with their margins, as seen by something that moves by `drift`. */
typedef struct Swept {
    Lanes low[3], high[3];
    float drift[3];
} Swept;

typedef struct Search {
    Swept swept[MOST_SEARCHED_LEAVES]; /* those of the branch */
    int first_leaf;
    const SurfacePair *pair;
    Findings *findings;
    unsigned wanted;
    int count; /* of pairs of faces */
    int32_t a_faces[LISTED_FACES + LEAF_PAIR_FACES + LANE_COUNT], b_faces[LISTED_FACES + LEAF_PAIR_FACES + LANE_COUNT];
    TestQueue queues[FEATURE_TEST_COUNT];
} Search;

static void run_queues(Search *search, int least)
{
    for (FeatureTest test = 0; test < FEATURE_TEST_COUNT; test++)
        if (search->queues[test].count >= least)
            KERNEL(feature_tests_run)(search->pair, test, &search->queues[test], search->findings);
}

static void sift_faces(Search *search)
{
    for (int i = search->count; i % LANE_COUNT != 0; i++)
        search->a_faces[i] = search->b_faces[i] = 0;
    for (int i = 0; i < search->count; i += LANE_COUNT) {
        const FacePairs faces = {search->a_faces + i, search->b_faces + i, int_min(search->count - i, LANE_COUNT)};
        KERNEL(face_pairs_sift)(search->pair, faces, search->wanted, search->queues);
        run_queues(search, QUEUED_TESTS);
    }
    search->count = 0;
}

/* A set of pairs of faces has bit 8 * i + j for face i of the first leaf and face j of the second. This one pairs each
 * of a set of the first's with each of a set of the second's. */
LANES_INLINE uint64_t each_with_each(unsigned a, unsigned b)
{
    const uint64_t ones = 0x0101010101010101, diagonal = a * ones & 0x8040201008040201;
    return ((diagonal + 0x7F * ones) >> 7 & ones) * b;
}

/* Of `faces`, those that are neighbours and face the same way, and so cannot touch; unless both are at creases. */
static uint64_t smooth_neighbors(const ContactSurface *surface, int a_leaf, int b_leaf, uint64_t faces)
{
    const ContactMesh *mesh = &surface->mesh;
    uint64_t neighbors = 0, smooth = 0;
    for (int i = mesh->first_neighbors[a_leaf]; i < mesh->first_neighbors[a_leaf + 1]; i++)
        neighbors |= mesh->neighbors[i].faces & -(uint64_t)(mesh->neighbors[i].leaf == b_leaf);
    neighbors &= faces & ~each_with_each(surface->creased[a_leaf], surface->creased[b_leaf]);
    if (!neighbors)
        return 0;
    const Lanes3 *a = &surface->blocks[a_leaf].normal, b = surface->blocks[b_leaf].normal;
#pragma GCC unroll 8
    for (int i = 0; i < LANE_COUNT; i++) {
        const Lanes agreement = lanes3_dot(lanes3_splat(a->x[i], a->y[i], a->z[i]), b);
        smooth |= (uint64_t)lanes_bits(lanes_less(lanes_splat(SMOOTH_COSINE), agreement)) << i * LANE_COUNT;
    }
    return neighbors & smooth;
}

LANES_INLINE Lanes at_time(const Lanes bounds[2][3], int axis, float share, float offset)
{
    return bounds[0][axis] + (bounds[1][axis] - bounds[0][axis]) * share + offset;
}

/* Seen by its first face, so that the motion that all share does not swell them. */
static void sweep_leaf(const FaceBlock *block, Swept *swept)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const float drift = swept->drift[axis] = block->low[1][axis][0] - block->low[0][axis][0];
        swept->low[axis] = lanes_min(block->low[0][axis], block->low[1][axis] - drift) - block->margin;
        swept->high[axis] = lanes_max(block->high[0][axis], block->high[1][axis] - drift) + block->margin;
    }
}

/* Those that may come within their margins. */
static uint64_t near_faces(const Swept *a, const FaceBlock *b, const SurfaceView *view)
{
    Lanes low[3], high[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const float start = view->start, end = start + view->length;
        const float before = view->offset[axis], after = before - a->drift[axis];
        low[axis] = lanes_min(at_time(b->low, axis, start, before), at_time(b->low, axis, end, after)) - b->margin;
        high[axis] = lanes_max(at_time(b->high, axis, start, before), at_time(b->high, axis, end, after)) + b->margin;
    }
    uint64_t near = 0;
#pragma GCC unroll 8
    for (int i = 0; i < LANE_COUNT; i++) {
        LaneMask meets = ~(LaneMask){0};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            meets &= lanes_less(low[axis], lanes_splat(a->high[axis][i])) &
                     lanes_less(lanes_splat(a->low[axis][i]), high[axis]);
        near |= (uint64_t)lanes_bits(meets) << i * LANE_COUNT;
    }
    return near;
}

/* The last leaf of each may have spare lanes, the second's faces may be in parts that are passed, and two faces that
 * own nothing have nothing to test. */
static uint64_t open_faces(const SurfacePair *pair, int a_leaf, int b_leaf)
{
    const ContactMesh *a = &pair->a.surface->mesh, *b = &pair->b.surface->mesh;
    const int rows = int_min(LANE_COUNT, a->face_count - a_leaf * LANE_COUNT);
    const int columns = int_min(LANE_COUNT, b->face_count - b_leaf * LANE_COUNT);
    unsigned row = (1U << columns) - 1;
    for (int j = 0; pair->passed_parts && j < columns; j++)
        row &= ~((unsigned)(pair->passed_parts >> b->faces[b_leaf * LANE_COUNT + j].part & 1) << j);
    return each_with_each((1U << rows) - 1, row) & ~each_with_each(a->idle_faces[a_leaf], b->idle_faces[b_leaf]);
}

static bool pair_leaves(void *context, const BranchPair *leaves, int count)
{
    Search *search = context;
    const SurfacePair *pair = search->pair;
    const ContactSurface *a = pair->a.surface, *b = pair->b.surface;
    for (const BranchPair *end = leaves + count; leaves < end; leaves++) {
        const int a_leaf = leaves->a.first, b_leaf = leaves->b.first;
        uint64_t faces = near_faces(&search->swept[a_leaf - search->first_leaf], &b->blocks[b_leaf], &pair->b);
        if (!faces)
            continue;
        faces &= open_faces(pair, a_leaf, b_leaf);
        if (a == b) {
            faces &= a_leaf == b_leaf ? UINT64_C(0x0080C0E0F0F8FCFE) : faces; /* each with those after it */
            faces &= ~smooth_neighbors(a, a_leaf, b_leaf, faces);
        }
        int listed = search->count;
        for (; faces; faces &= faces - 1, listed++) {
            const unsigned bit = (unsigned)__builtin_ctzll(faces);
            search->a_faces[listed] = a_leaf * LANE_COUNT + (int)(bit / LANE_COUNT);
            search->b_faces[listed] = b_leaf * LANE_COUNT + (int)(bit % LANE_COUNT);
        }
        search->count = listed;
        if (listed >= LISTED_FACES)
            sift_faces(search);
    }
    return !search->findings->lacks_memory;
}

void KERNEL(narrow_phase)(const SurfacePair *pair, AabbBranch branch, unsigned wanted, Findings *findings)
{
    if (branch.count > MOST_SEARCHED_LEAVES) {
        KERNEL(narrow_phase)(pair, aabb_branch_half(branch, false), wanted, findings);
        KERNEL(narrow_phase)(pair, aabb_branch_half(branch, true), wanted, findings);
        return;
    }
    Search search;
    search.pair = pair;
    search.findings = findings;
    search.wanted = wanted;
    search.count = 0;
    search.first_leaf = branch.first;
    for (int i = 0; i < branch.count; i++)
        sweep_leaf(&pair->a.surface->blocks[branch.first + i], &search.swept[i]);
    for (FeatureTest test = 0; test < FEATURE_TEST_COUNT; test++)
        search.queues[test].count = 0;
    const AabbWindow window = {pair->b.offset, pair->b.start, pair->b.length};
    KERNEL(aabb_tree_pairs)(&pair->a.surface->tree, branch, &pair->b.surface->tree, &window, pair_leaves, &search);
    sift_faces(&search);
    run_queues(&search, 1);
}
