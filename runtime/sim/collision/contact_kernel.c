/* Contact for one substep. Colliders are placed eight at a time; each run of points is bounded and tried against eight
 * colliders' bounds at a time; and what is left goes eight points at a time. A collider takes a whole batch of runs
 * through each stage in turn: the stages are long chains of roots and quotients, and only short loops overlap them. */
#include "core/lanes_shuffle.h"
#include "sim/collision/contact.h"
#include "sim/collision/shape_distance.h"

static const float ROOT_THREE = 1.7321f;

typedef struct Bounds {
    float low[3], high[3];
    float travel; /* the most that a point moved along any axis in the substep; the bounds allow for it */
} Bounds;

/* For a block's points, in metres. */
typedef struct Leeway {
    Lanes depth;      /* how deep they may stay */
    Lanes left_below; /* how much deeper they are left alone */
} Leeway;

/* A bit for each block of a batch. */
typedef uint32_t BlockSet;

enum { BATCH_BLOCKS = CONTACT_BATCH * CONTACT_RUN };
_Static_assert(CONTACT_BATCH == 8 && CONTACT_RUN == 4, "a run is four bits of a BlockSet and of ColliderBlock.hits");

/* Some runs of points in a substep. Its blocks are counted from its first. */
typedef struct Batch {
    Leeway leeway[BATCH_BLOCKS]; /* found on a block's first contact */
    Lanes longest_tie;           /* that can have any */
    const Contacts *contacts;
    ParticleBlock *points;
    const TetherBlock *tethers;  /* or NULL */
    float travel[CONTACT_BATCH]; /* by run */
    float most_travel;
    float seconds;
    BlockSet has_leeway;

    /* In this round. */
    uint8_t pushed[BATCH_BLOCKS]; /* a bit for each point that has been pushed far */
    BlockSet moved, unsettled;
} Batch;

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

/* Around the free points. With none, the bounds are inside out and meet nothing. */
LANES_INLINE Bounds bound_points(const ContactBody *points, int first, int end, float seconds)
{
    Lanes3 low = lanes3_splat(INFINITY, INFINITY, INFINITY), high = lanes3_splat(-INFINITY, -INFINITY, -INFINITY);
    Lanes speed = lanes_splat(0);
    for (int i = first; i < end; i++) {
        /* A held point becomes NaN, which lanes_min and lanes_max pass over. */
        const LaneMask held = ~block_is_free(&points->blocks[i]);
        const Lanes3 p = points->blocks[i].position, v = points->blocks[i].velocity;
        const Lanes3 at = {(Lanes)((LaneMask)p.x | held), (Lanes)((LaneMask)p.y | held), (Lanes)((LaneMask)p.z | held)};
        low = (Lanes3){lanes_min(at.x, low.x), lanes_min(at.y, low.y), lanes_min(at.z, low.z)};
        high = (Lanes3){lanes_max(at.x, high.x), lanes_max(at.y, high.y), lanes_max(at.z, high.z)};
        speed = lanes_max(lanes_max(lanes_abs(v.x), lanes_max(lanes_abs(v.y), lanes_abs(v.z))), speed);
    }
    const Lanes least = least_of_each((Lanes[]){low.x, low.y, low.z, -high.x, -high.y, -high.z, -speed, speed});
    const float travel = -least[6] * seconds;
    const Lanes wide = least - travel;
    return (Bounds){{wide[0], wide[1], wide[2]}, {-wide[3], -wide[4], -wide[5]}, travel};
}

static void place_block(ColliderBlock *block, Substep substep)
{
    Lanes q[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        q[i] = block->rotation_from[i] + (block->rotation_to[i] - block->rotation_from[i]) * substep.fraction;
    const Lanes x = q[0], y = q[1], z = q[2], w = q[3], s = 2 / (x * x + y * y + z * z + w * w);
    const Lanes axes[3][3] = {
        {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
        {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
        {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
    };
    const Lanes margin = block->radius + block->speed * substep.seconds;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        Lanes extent = margin;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            block->axes[axis][i] = axes[axis][i];
            extent += lanes_abs(axes[axis][i]) * block->half_size[axis];
        }
        block->position[i] = block->from[i] + block->travel[i] * substep.fraction;
        block->low[i] = block->position[i] - extent;
        block->high[i] = block->position[i] + extent;
    }
}

static void place_blocks(Contacts *contacts, Substep substep)
{
    for (int i = 0; i < lanes_needed(contacts->near_count); i++)
        place_block(&contacts->blocks[i], substep);
}

LANES_INLINE bool region_holds(const Contacts *contacts, const Bounds *bounds)
{
    bool holds = true;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        holds &= bounds->low[axis] >= contacts->low[axis] && bounds->high[axis] <= contacts->high[axis];
    return holds;
}

/* Takes in where the points are likely to go in the rest of the step, so that this is seldom needed twice. */
static void widen_region(Contacts *contacts, const ContactBody *points, int first, int end, Substep substep)
{
    const float rest_of_step = (float)contacts->set->seconds * (1 - substep.fraction);
    Bounds bounds = bound_points(points, first, end, substep.seconds + rest_of_step);
    float size = 0;
    for (int axis = 0; axis < 3; axis++)
        size = fmaxf(size, bounds.high[axis] - bounds.low[axis]);
    for (int axis = 0; axis < 3; axis++) {
        bounds.low[axis] -= size * REGION_SLACK;
        bounds.high[axis] += size * REGION_SLACK;
    }
    contacts_select(contacts, bounds.low, bounds.high);
    place_blocks(contacts, substep);
}

/* Every block of the runs that any of these is in. */
LANES_INLINE BlockSet whole_runs(BlockSet blocks)
{
    blocks |= blocks >> 1;
    return ((blocks | blocks >> 2) & 0x11111111U) * 0xF;
}

/* The blocks of the runs that overlap a collider's bounds. */
LANES_INLINE BlockSet blocks_hit(const ColliderBlock *block, int lane)
{
    return (block->hits[lane / CONTACT_RUN] >> lane % CONTACT_RUN & 0x11111111U) * 0xF;
}

LANES_INLINE bool find_hits(Contacts *contacts, const Bounds *runs, int run_count)
{
    unsigned any = 0;
    for (int i = 0; i < lanes_needed(contacts->near_count); i++) {
        ColliderBlock *block = &contacts->blocks[i];
        uint32_t lower = 0, upper = 0, lanes = 0;
        for (int run = run_count - 1; run >= 0; run--) {
            LaneMask overlap = ~(LaneMask){0};
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++)
                overlap &= lanes_less(block->low[axis], lanes_splat(runs[run].high[axis])) &
                           lanes_less(lanes_splat(runs[run].low[axis]), block->high[axis]);
            const unsigned bits = lanes_bits(overlap);
            lower = lower << CONTACT_RUN | (bits & 0xF);
            upper = upper << CONTACT_RUN | bits >> CONTACT_RUN;
            lanes |= bits;
        }
        block->hits[0] = lower;
        block->hits[1] = upper;
        any |= block->hit_lanes = lanes;
    }
    return any != 0;
}

/* How deep in any collider a block's points may stay, for being tied to a pin that is buried. It is one depth for all
 * colliders, since where they overlap, the way out of one leads into another. */
static void find_leeway(Batch *batch, int i)
{
    const Contacts *contacts = batch->contacts;
    const Lanes reach = batch->tethers[i].reach;
    Lanes3 pins = lanes3_splat(0, 0, 0);
    Lanes burial = lanes_splat(0);
    bool has_pins = false;
    const ColliderBlock *end = contacts->blocks + lanes_needed(contacts->near_count);
    for (const ColliderBlock *block = contacts->blocks; block < end; block++) {
        for (unsigned hits = block->hit_lanes; hits; hits &= hits - 1) {
            const int lane = __builtin_ctz(hits);
            if (!(blocks_hit(block, lane) >> i & 1) ||
                !lanes_bits(lanes_less(reach, lanes_splat(WAY_THROUGH * block->depth[lane]))))
                continue;
            if (!has_pins)
                pins = quads_to_lanes3(quads_gather(contacts->body.anchors, batch->tethers[i].anchors));
            has_pins = true;
            const ShapeType type = block->colliders[lane]->shape.type;
            const PlacedShape shape = placed_shape(block, lane);
            const Lanes3 offset = lanes3_sub(pins, shape.position);
            if (lanes_bits(shape_is_near(type, &shape, offset, lanes_splat(0))))
                burial = lanes_max(-shape_separation(type, &shape, offset).distance, burial);
        }
    }
    const LaneMask may_thread = lanes_less(reach, WAY_THROUGH * burial);
    batch->leeway[i] = (Leeway){lanes_max(WAY_OUT * burial - reach, lanes_splat(0)),
                                lanes_select(may_thread, WELL_INSIDE * burial, lanes_splat(INFINITY))};
    batch->has_leeway |= 1U << i;
}

typedef struct Response {
    Lanes push; /* metres along the normal */
    Lanes3 move, velocity;
} Response;

/* For points that began the substep `gap` from a surface, and have moved at `relative` to it. */
LANES_INLINE Response respond(Separation gap, Lanes3 relative, float friction, float seconds)
{
    const Lanes zero = lanes_splat(0), leaving = lanes3_dot(relative, gap.normal);
    const Lanes push = lanes_max(-gap.distance - leaving * seconds, zero);
    const Lanes stopped = lanes_max(-leaving - lanes_max(gap.distance, zero) * (1 / seconds), zero);

    const Lanes3 slide = lanes3_sub(relative, lanes3_scale(gap.normal, leaving));
    const Lanes slide_speed = lanes_max(lanes_sqrt(lanes3_dot(slide, slide)), lanes_splat(SHORTEST_OFFSET));
    const Lanes3 braked = lanes3_scale(slide, lanes_min(stopped * friction / slide_speed, lanes_splat(1)));
    return (Response){push, lanes3_sub(lanes3_scale(gap.normal, push), lanes3_scale(braked, lanes_splat(seconds))),
                      lanes3_sub(lanes3_scale(gap.normal, stopped), braked)};
}

LANES_INLINE Lanes3 add_where(LaneMask mask, Lanes3 a, Lanes3 b)
{
    return (Lanes3){a.x + lanes_keep(mask, b.x), a.y + lanes_keep(mask, b.y), a.z + lanes_keep(mask, b.z)};
}

LANES_INLINE void apply(ParticleBlock *particles, LaneMask touching, const Response *response)
{
    particles->position = add_where(touching, particles->position, response->move);
    particles->velocity = add_where(touching, particles->velocity, response->velocity);
}

LANES_INLINE bool has_bounds(ShapeType type)
{
    return type != SHAPE_PLANE && type != SHAPE_HEIGHTFIELD;
}

/* How near a shape a point must be to count, in a run that moved by `travel`. */
LANES_INLINE float margin_of(ShapeType type, const Batch *batch, float travel, const ColliderBlock *block, int lane)
{
    return travel * ROOT_THREE + (has_bounds(type) ? block->speed[lane] * batch->seconds : 0);
}

/* Those of the blocks that a capsule may push. A point that is pushed has ended behind a plane that touches the capsule
 * beside where it began. So after a move of m past one of radius r, it is within sqrt(r r + m m) of the axis: a far
 * thinner shell than the margin makes. The square of m is at most twice those of the point's and the surface's moves.
 */
LANES_INLINE BlockSet cull_by_capsule(const Batch *batch, BlockSet blocks, const ColliderBlock *block, int lane)
{
    const PlacedShape shape = placed_shape(block, lane);
    const float reach = block->radius[lane] + margin_of(SHAPE_CAPSULE, batch, batch->most_travel, block, lane);
    const float radius = block->radius[lane] + (float)BOUNDS_ROUNDING * (reach + block->half_size[1][lane]);
    const float speed = block->speed[lane] + block->turning[lane] * reach;
    const float weight = 2 * (1 + (float)BOUNDS_ROUNDING) * batch->seconds * batch->seconds;
    const float shell = radius * radius + weight * speed * speed;
    BlockSet kept = 0;
    for (; blocks; blocks &= blocks - 1) {
        const ParticleBlock *points = &batch->points[__builtin_ctz(blocks)];
        const Lanes3 out = offset_from_axis(&shape, lanes3_sub(points->position, shape.position));
        const LaneMask within =
            lanes_less(lanes3_dot(out, out), shell + weight * lanes3_dot(points->velocity, points->velocity));
        kept |= blocks & -blocks & -(BlockSet)(lanes_bits(within & block_is_free(points)) != 0);
    }
    return kept;
}

/* Those of the blocks that are near any other shape. */
LANES_INLINE BlockSet cull_by_margin(ShapeType type, const Batch *batch, BlockSet blocks, const ColliderBlock *block,
                                     int lane)
{
    const PlacedShape shape = placed_shape(block, lane);
    const Lanes margin = lanes_splat(margin_of(type, batch, batch->most_travel, block, lane));
    BlockSet kept = 0;
    for (; blocks; blocks &= blocks - 1) {
        const ParticleBlock *points = &batch->points[__builtin_ctz(blocks)];
        const LaneMask near = shape_is_near(type, &shape, lanes3_sub(points->position, shape.position), margin);
        kept |= blocks & -blocks & -(BlockSet)(lanes_bits(near & block_is_free(points)) != 0);
    }
    return kept;
}

/* A block's points beside a shape, between stages. */
typedef struct Approach {
    Lanes3 relative; /* velocity */
    Lanes3 start;    /* the offset at which they began the substep */
    LaneMask near;
    Separation gap;
} Approach;

LANES_INLINE void begin_approach(ShapeType type, const Batch *batch, int i, const ColliderBlock *block, int lane,
                                 Approach *approach)
{
    const PlacedShape shape = placed_shape(block, lane);
    const ParticleBlock *points = &batch->points[i];
    const Lanes margin = lanes_splat(margin_of(type, batch, batch->travel[i / CONTACT_RUN], block, lane));
    const Lanes3 offset = lanes3_sub(points->position, shape.position);
    const Lanes3 surface =
        lanes3_add(lane_vector(block->velocity, lane), lanes3_cross(lane_vector(block->spin, lane), offset));
    const Lanes3 relative = lanes3_sub(points->velocity, surface);
    approach->near = shape_is_near(type, &shape, offset, margin) & block_is_free(points);
    approach->relative = relative;
    approach->start = lanes3_sub(offset, lanes3_scale(relative, lanes_splat(batch->seconds)));
}

LANES_INLINE void allow_leeway(ShapeType type, Batch *batch, int i, Approach *approach)
{
    if (!lanes_bits(lanes_less(batch->tethers[i].reach, batch->longest_tie)))
        return;
    if (!(batch->has_leeway >> i & 1))
        find_leeway(batch, i);
    approach->gap.distance += batch->leeway[i].depth;
    if (has_bounds(type))
        approach->near &= lanes_less(-approach->gap.distance, batch->leeway[i].left_below);
}

/* A block is unsettled once a point of it has been shoved, or pushed by more than one collider. */
LANES_INLINE void end_approach(Batch *batch, int i, const Approach *approach, float friction)
{
    const Response response = respond(approach->gap, approach->relative, friction, batch->seconds);
    const LaneMask near = approach->near, touching = near & lanes_less(lanes_splat(0), response.push);
    const unsigned pushed = lanes_bits(near & lanes_less(lanes_splat(SETTLED_PUSH), response.push));
    const unsigned shoved = lanes_bits(near & lanes_less(lanes_splat(LARGE_PUSH), response.push));
    apply(&batch->points[i], touching, &response);
    batch->moved |= (BlockSet)(lanes_bits(touching) != 0) << i;
    batch->unsettled |= (BlockSet)(((batch->pushed[i] & pushed) | shoved) != 0) << i;
    batch->pushed[i] |= (uint8_t)pushed;
}

/* Some blocks against one collider. */
LANES_INLINE void collide_shape(ShapeType type, Batch *batch, BlockSet blocks, const ColliderBlock *block, int lane)
{
    blocks = type == SHAPE_CAPSULE ? cull_by_capsule(batch, blocks, block, lane)
                                   : cull_by_margin(type, batch, blocks, block, lane);
    if (!blocks)
        return;
    Approach approaches[BATCH_BLOCKS], *approach = approaches;
    for (BlockSet left = blocks; left; left &= left - 1)
        begin_approach(type, batch, __builtin_ctz(left), block, lane, approach++);
    const PlacedShape shape = placed_shape(block, lane);
    for (Approach *each = approaches; each < approach; each++)
        each->gap = shape_separation(type, &shape, each->start);
    approach = approaches;
    for (BlockSet left = batch->tethers ? blocks : 0; left; left &= left - 1)
        allow_leeway(type, batch, __builtin_ctz(left), approach++);
    approach = approaches;
    for (BlockSet left = blocks; left; left &= left - 1)
        end_approach(batch, __builtin_ctz(left), approach++, block->friction[lane]);
}

/* Each case is compiled for its own shape. A sphere is a capsule of no length. */
LANES_INLINE void collide(Batch *batch, BlockSet blocks, const ColliderBlock *block, int lane)
{
    switch (block->colliders[lane]->shape.type) {
    case SHAPE_PLANE:
        collide_shape(SHAPE_PLANE, batch, blocks, block, lane);
        break;
    case SHAPE_BOX:
        collide_shape(SHAPE_BOX, batch, blocks, block, lane);
        break;
    case SHAPE_HEIGHTFIELD:
        collide_shape(SHAPE_HEIGHTFIELD, batch, blocks, block, lane);
        break;
    default:
        collide_shape(SHAPE_CAPSULE, batch, blocks, block, lane);
    }
}

/* In a crease between colliders a point is pushed from one into the other, so its run goes round again. Returns the
 * blocks for that; one that has not moved in this round would not in the next. */
static BlockSet collide_hits(Batch *batch, BlockSet blocks)
{
    const Contacts *contacts = batch->contacts;
    memset(batch->pushed, 0, sizeof batch->pushed);
    batch->moved = batch->unsettled = 0;
    const ColliderBlock *end = contacts->blocks + lanes_needed(contacts->near_count);
    for (const ColliderBlock *block = contacts->blocks; block < end; block++) {
        for (unsigned hits = block->hit_lanes; hits; hits &= hits - 1) {
            const int lane = __builtin_ctz(hits);
            const BlockSet hit = blocks & blocks_hit(block, lane);
            if (hit)
                collide(batch, hit, block, lane);
        }
    }
    return whole_runs(batch->unsettled) & batch->moved;
}

/* The batch that starts at block `first`, of a range that goes on to `end`. */
static void solve_batch(Contacts *contacts, int first, int end, Substep substep)
{
    const ContactBody *points = &contacts->body;
    const int count = int_min(end - first, BATCH_BLOCKS);
    Batch batch;
    Bounds runs[CONTACT_BATCH];
    int run_count = 0;
    batch.most_travel = 0;
    for (int start = first; start < first + count; start += CONTACT_RUN, run_count++) {
        const Bounds *run = &runs[run_count];
        runs[run_count] = bound_points(points, start, int_min(start + CONTACT_RUN, end), substep.seconds);
        if (!region_holds(contacts, run))
            widen_region(contacts, points, start, end, substep);
        batch.travel[run_count] = run->travel;
        batch.most_travel = run->travel > batch.most_travel ? run->travel : batch.most_travel;
    }
    if (!find_hits(contacts, runs, run_count))
        return;
    batch.longest_tie = lanes_splat(WAY_THROUGH * contacts->depth);
    batch.contacts = contacts;
    batch.points = points->blocks + first;
    batch.tethers = points->tethers ? points->tethers + first : NULL;
    batch.seconds = substep.seconds;
    batch.has_leeway = 0;
    BlockSet blocks = ~(BlockSet)0 >> (BATCH_BLOCKS - count);
    for (int round = 0; blocks && round < CREASE_ROUNDS; round++)
        blocks = collide_hits(&batch, blocks);
}

void KERNEL(contacts_solve)(Contacts *contacts, int first, int end, Substep substep)
{
    if (contacts->set->count == 0 || !(substep.seconds > 0))
        return;
    place_blocks(contacts, substep);
    for (; first < end; first += BATCH_BLOCKS)
        solve_batch(contacts, first, end, substep);
}
