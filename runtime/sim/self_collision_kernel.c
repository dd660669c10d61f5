/* The search for pairs of particles that may meet; see self_collision.h. */
#include "core/lanes_shuffle.h"
#include "sim/self_collision.h"
#include "sim/tolerances.h"

typedef struct Search {
    SelfCollision *collision;
    const ParticleBlock *blocks;
    float seconds, thickness, radius;
    float neighborhood; /* particles that are nearer than this at rest are kept apart by their springs */
} Search;

/* The least and the greatest of eight points, in the lower halves. */
LANES_INLINE MovingAabb bound(Lanes3 points)
{
    const Quads q = quads_from_lanes3(points);
    const Lanes low = lanes_min(lanes_min(q.a, q.b), lanes_min(q.c, q.d));
    const Lanes high = lanes_max(lanes_max(q.a, q.b), lanes_max(q.c, q.d));
    return (MovingAabb){lanes_min(low, lanes_join(lanes_half(low, 1), lanes_half(low, 0))),
                        lanes_max(high, lanes_join(lanes_half(high, 1), lanes_half(high, 0)))};
}

static void fit_cluster(void *context, int leaf, MovingAabb *bounds)
{
    const Search *search = context;
    Cluster *cluster = &search->collision->clusters[leaf];
    _Alignas(MovingAabb) Float4 positions[LANE_COUNT], velocities[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const Float3 position = slot_position(search->blocks, cluster->slots[lane]);
        const Float3 velocity = slot_velocity(search->blocks, cluster->slots[lane]);
        *(HalfLanes *)&positions[lane] = (HalfLanes){position.x, position.y, position.z, 0};
        *(HalfLanes *)&velocities[lane] = (HalfLanes){velocity.x, velocity.y, velocity.z, 0};
    }
    const Lanes3 start = quads_to_lanes3(quads_load(positions));
    cluster->travel = lanes3_scale(quads_to_lanes3(quads_load(velocities)), lanes_splat(search->seconds / 2));
    cluster->middle = lanes3_add(start, cluster->travel);
    const MovingAabb now = bound(start), next = bound(lanes3_add(cluster->middle, cluster->travel));
    *bounds = (MovingAabb){lanes_join(lanes_half(now.low, 0), lanes_half(next.low, 0)),
                           lanes_join(lanes_half(now.high, 0), lanes_half(next.high, 0)) + lanes_splat(search->radius)};
}

LANES_INLINE Lanes squared_distances(const Lanes3 *one, int lane, Lanes3 others)
{
    const Lanes3 apart = lanes3_sub(others, lanes3_splat(one->x[lane], one->y[lane], one->z[lane]));
    return lanes3_dot(apart, apart);
}

static bool pair_clusters(void *context, int a_leaf, int b_leaf)
{
    const Search *search = context;
    SelfCollision *collision = search->collision;
    const Cluster *a = &collision->clusters[a_leaf], *b = &collision->clusters[b_leaf];
    const Lanes nearest = lanes_splat(search->neighborhood * search->neighborhood);
    /* (r + t)^2 is at most (1 + 1/8) r^2 + 9 t^2, which needs no root. */
    const Lanes still = lanes_splat(1.125F * search->radius * search->radius), moving = lanes_splat(9);
    for (int i = 0; i < a->count; i++) {
        const Lanes at_rest = squared_distances(&a->rest, i, b->rest);
        const Lanes within = still + moving * squared_distances(&a->travel, i, b->travel);
        unsigned close =
            lanes_bits(lanes_less(squared_distances(&a->middle, i, b->middle), within) & lanes_less(nearest, at_rest));
        close &= (1U << (a == b ? i : b->count)) - 1;
        for (; close && collision->pair_count < collision->pair_capacity; close &= close - 1) {
            const int j = __builtin_ctz(close);
            const float share = REST_SHARE * sqrtf(at_rest[j]);
            collision->pairs[collision->pair_count++] =
                (ClosePair){a->slots[i], b->slots[j], share < search->thickness ? share : search->thickness};
        }
    }
    return collision->pair_count < collision->pair_capacity;
}

void KERNEL(self_collision_search)(SoftBody *body)
{
    const double thickness = body->material.thickness;
    const bool has_diagonals = body->shape.columns == 0 || body->material.shear > 0;
    Search search = {
        .collision = body->plan->self_collision,
        .blocks = body->blocks,
        .seconds = (float)(SELF_COLLISION_SUBSTEPS * body->plan->time.seconds),
        .thickness = (float)thickness,
        .radius = (float)(SEARCH_RADIUS * thickness),
        .neighborhood = (float)((has_diagonals ? 1.5 : 1.05) * fmin(thickness, body->shape.spacing)),
    };
    AabbTree *tree = &search.collision->tree;
    search.collision->pair_count = 0;
    KERNEL(aabb_tree_refit)(tree, 0, tree->leaf_count, fit_cluster, &search);
    KERNEL(aabb_tree_self_pairs)(tree, pair_clusters, &search);
}
