/* Contact for one substep. Colliders are placed eight at a time; each run of points is bounded and tried against eight
 * colliders' bounds at a time; and what is left goes eight points at a time. A collider takes a whole batch of runs
 * through each stage in turn: the stages are long chains of roots and quotients, and only short loops overlap them. */
#include "sim/collision/contact.h"
#include "sim/collision/point_bounds.h"
#include "sim/collision/point_response.h"

static const float ROOT_THREE = 1.7321f;
static const float REGION_SPREAD = 0.2F;   /* of the points' travel: how far it may stray from a straight line */
static const float SHELL_ROUNDING = 1e-5F; /* of the square of a capsule's size: covers the rounding of distances */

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
    Lanes sides;                 /* of the bounds of all its runs, before any point was moved */
    Lanes shells[BATCH_BLOCKS];  /* see measure_shell */
    Lanes3 drift;                /* the velocity of one of its points, which the rest are likely to be near */
    float shell_weight;
    const Contacts *contacts;
    ParticleBlock *points;
    const TetherBlock *tethers;  /* or NULL */
    float travel[CONTACT_BATCH]; /* by run */
    float most_travel;
    float seconds;
    BlockSet has_leeway, ever_moved;

    /* In this round. */
    uint8_t pushed[BATCH_BLOCKS]; /* a bit for each point that has been pushed far */
    BlockSet moved, unsettled;
} Batch;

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

LANES_INLINE bool region_holds(const Contacts *contacts, Lanes sides)
{
    const float *low = contacts->low, *high = contacts->high;
    return !lanes_bits(lanes_less(sides, (Lanes){low[0], low[1], low[2], -high[0], -high[1], -high[2], NAN, NAN}));
}

/* Takes in `sides`, and where the points are likely to go in the rest of the slice, so that this is seldom needed
 * twice.
 */
static void widen_region(Contacts *contacts, Lanes sides, int first, int end, Substep substep)
{
    const float ahead = fminf((float)contacts->set->seconds * (1 - substep.fraction), (float)(1 / SLICES_PER_SECOND));
    const float spread = substep.seconds + REGION_SPREAD * ahead;
    sides = lanes_min(bound_points(contacts->body.blocks, first, end, 0, spread).sides, sides);
    sides = lanes_min(bound_points(contacts->body.blocks, first, end, ahead, spread).sides, sides);
    float size = 0, low[3], high[3];
    for (int axis = 0; axis < 3; axis++)
        size = fmaxf(size, bounds_high(sides, axis) - bounds_low(sides, axis));
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = bounds_low(sides, axis) - size * REGION_SLACK;
        high[axis] = bounds_high(sides, axis) + size * REGION_SLACK;
    }
    contacts_select(contacts, low, high);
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

/* `runs` has the sides of each one's bounds. */
LANES_INLINE bool find_hits(Contacts *contacts, const Lanes *runs, int run_count)
{
    unsigned any = 0;
    for (int i = 0; i < lanes_needed(contacts->near_count); i++) {
        ColliderBlock *block = &contacts->blocks[i];
        uint32_t lower = 0, upper = 0, lanes = 0;
        for (int run = run_count - 1; run >= 0; run--) {
            LaneMask overlap = ~(LaneMask){0};
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++)
                overlap &= lanes_less(lanes_splat(runs[run][3 + axis]), -block->low[axis]) &
                           lanes_less(lanes_splat(runs[run][axis]), block->high[axis]);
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

LANES_INLINE bool has_bounds(ShapeType type)
{
    return type != SHAPE_PLANE && type != SHAPE_HEIGHTFIELD;
}

/* How near a shape a point must be to count, in a run that moved by `travel`. */
LANES_INLINE float margin_of(ShapeType type, const Batch *batch, float travel, const ColliderBlock *block, int lane)
{
    return travel * ROOT_THREE + (has_bounds(type) ? block->speed[lane] * batch->seconds : 0);
}

/* A point that a capsule pushes has ended behind a plane that touches the capsule beside where the point began. So
 * after a move of m past one of radius r, it is within sqrt(r r + m m) of the axis: a far thinner shell than the margin
 * makes. That move has three parts: the point's past the drift, the capsule's past the drift, and its turn. The square
 * of m is at most three times the sum of theirs. This finds the point's part, or NaN where it is held. */
LANES_INLINE void measure_shell(Batch *batch, int i)
{
    const Lanes3 velocity = lanes3_sub(batch->points[i].velocity, batch->drift);
    const Lanes shell = lanes3_dot(velocity, velocity) * batch->shell_weight;
    batch->shells[i] = (Lanes)((LaneMask)shell | ~block_is_free(&batch->points[i]));
}

/* Those of the blocks that have a point within that shell. */
LANES_INLINE BlockSet cull_by_capsule(const Batch *batch, BlockSet blocks, const ColliderBlock *block, int lane)
{
    const PlacedShape shape = placed_shape(block, lane);
    const float radius = block->radius[lane];
    const float size =
        radius + block->half_size[1][lane] + margin_of(SHAPE_CAPSULE, batch, batch->most_travel, block, lane);
    const Lanes3 velocity = lanes3_sub(lane_vector(block->velocity, lane), batch->drift);
    const float turn = block->turning[lane] * size;
    const Lanes shell = radius * radius + SHELL_ROUNDING * size * size +
                        (lanes3_dot(velocity, velocity) + turn * turn) * batch->shell_weight;
    BlockSet kept = 0;
    for (; blocks; blocks &= blocks - 1) {
        const int i = __builtin_ctz(blocks);
        const Lanes3 offset = lanes3_sub(batch->points[i].position, shape.position);
        const Lanes height = lanes3_dot(offset, shape.axes[1]);
        const Lanes along = lanes_min(lanes_max(height, -shape.half_size.y), shape.half_size.y);
        const LaneMask within =
            lanes_less(lanes3_dot(offset, offset) - (shell + batch->shells[i]), along * (height + height - along));
        kept |= blocks & -blocks & -(BlockSet)(lanes_bits(within) != 0);
    }
    return kept;
}

/* Whether the batch's bounds are clear of a plane, or of the highest place on a heightfield. */
LANES_INLINE bool is_above(ShapeType type, const Batch *batch, float margin, const ColliderBlock *block, int lane)
{
    const float top = type == SHAPE_HEIGHTFIELD ? (float)block->colliders[lane]->shape.field->highest : 0;
    float height = 0, size = fabsf(top);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const float up = block->axes[1][axis][lane], from = block->position[axis][lane];
        const float low = up * (bounds_low(batch->sides, axis) - from);
        const float high = up * (bounds_high(batch->sides, axis) - from);
        height += low < high ? low : high;
        size += fabsf(low) + fabsf(high);
    }
    return height - (float)BOUNDS_ROUNDING * size > top + block->radius[lane] + margin;
}

/* Those of the blocks that are near any other shape. */
LANES_INLINE BlockSet cull_by_margin(ShapeType type, const Batch *batch, BlockSet blocks, const ColliderBlock *block,
                                     int lane)
{
    const PlacedShape shape = placed_shape(block, lane);
    const float margin = margin_of(type, batch, batch->most_travel, block, lane);
    if (!has_bounds(type) && is_above(type, batch, margin, block, lane))
        blocks &= batch->ever_moved;
    BlockSet kept = 0;
    for (; blocks; blocks &= blocks - 1) {
        const ParticleBlock *points = &batch->points[__builtin_ctz(blocks)];
        const LaneMask near =
            shape_is_near(type, &shape, lanes3_sub(points->position, shape.position), lanes_splat(margin));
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
    apply_response(&batch->points[i], touching, &response);
    measure_shell(batch, i);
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
    batch->ever_moved |= batch->moved;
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
    Lanes runs[CONTACT_BATCH];
    Lanes sides = lanes_splat(INFINITY);
    float most_travel = 0;
    int run_count = 0;
    for (int start = first; start < first + count; start += CONTACT_RUN, run_count++) {
        const PointBounds run =
            bound_points(points->blocks, start, int_min(start + CONTACT_RUN, end), 0, substep.seconds);
        runs[run_count] = run.sides;
        batch.travel[run_count] = run.travel;
        sides = lanes_min(run.sides, sides);
        most_travel = run.travel > most_travel ? run.travel : most_travel;
    }
    if (!region_holds(contacts, sides)) {
        widen_region(contacts, sides, first, end, substep);
        place_blocks(contacts, substep);
    }
    if (!find_hits(contacts, runs, run_count))
        return;
    batch.sides = sides;
    batch.most_travel = most_travel;
    batch.longest_tie = lanes_splat(WAY_THROUGH * contacts->depth);
    batch.contacts = contacts;
    batch.points = points->blocks + first;
    batch.tethers = points->tethers ? points->tethers + first : NULL;
    batch.seconds = substep.seconds;
    batch.has_leeway = batch.ever_moved = 0;
    const Float3 drift = slot_velocity(batch.points, 0);
    batch.drift = lanes3_splat(drift.x, drift.y, drift.z);
    batch.shell_weight = 3 * (1 + SHELL_ROUNDING) * substep.seconds * substep.seconds;
    for (int i = 0; contacts->has_capsules && i < count; i++)
        measure_shell(&batch, i);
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
