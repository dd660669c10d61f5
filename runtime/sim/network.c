#include "sim/network.h"

#include "core/limit.h"
#include "core/memory.h"
#include "sim/compliance.h"
#include "sim/fabric.h"
#include "sim/integrate.h"
#include "sim/shape_matching.h"
#include "sim/volume_constraint.h"

enum { PARTITION_BLOCKS = 256 }; /* their positions fill the first cache */

_Static_assert(LIMIT_POINTS < INT32_MAX / sizeof(Float4), "a position's offset fits in 32 bits");

/* All zero where there is no hinge. */
typedef struct HingeShape {
    float factors[HINGE_CORNERS];
    float rest;
    float size; /* m: its compliance is that of a bend across square cells with such sides */
} HingeShape;

/* Finds the factors, and the size at which its energy is half the rigidity times the square of the angle and of the
 * edge, over the area of both triangles (Grinspun and others, "Discrete Shells", 2003).
 * There is none where a triangle is too thin to have a side. */
static void shape_hinge(const SoftBody *body, const Tile *tile, int side, HingeShape *hinge)
{
    Vec3 corners[HINGE_CORNERS];
    for (int i = 0; i < HINGE_CORNERS; i++)
        corners[i] = vec3_sub(vec3_from_float3(body->rest[tile->slots[side_corners[side][i]]]),
                              vec3_from_float3(body->rest[tile->slots[side_corners[side][0]]]));
    const double length = vec3_length(corners[1]);
    const Vec3 axis = vec3_normalize(corners[1]);
    const double first = vec3_length(vec3_reject(corners[2], axis));
    const double second = vec3_length(vec3_reject(corners[3], axis));
    if (!(fmin(first, second) > THINNEST_HINGE * length && length > THINNEST_HINGE * fmax(first, second)))
        return;
    const double near = 2 * second / (first + second), far = 2 - near;
    const double along = (near * vec3_dot(corners[2], axis) + far * vec3_dot(corners[3], axis)) / length;
    const double factors[HINGE_CORNERS] = {along - 2, -along, near, far};
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < HINGE_CORNERS; i++) {
        hinge->factors[i] = (float)factors[i];
        sum = vec3_add_scaled(sum, corners[i], factors[i]);
    }
    const double lever = near * first; /* the sum's length for each radian */
    hinge->size = (float)sqrt(lever * sqrt(body->shape.particle_area * (first + second) / (2 * length)));
    hinge->rest = vec3_length(sum) > FLAT_HINGE * length ? (float)vec3_length(sum) : 0;
}

static bool color_tiles(TileBatches *batches, const SoftBody *body, int corners, int count, Error *error)
{
    int32_t *slots = NEW(int32_t, (size_t)count * (size_t)corners, error);
    for (ptrdiff_t i = 0; slots && i < count; i++)
        memcpy(&slots[i * corners], batches->tiles[i].slots, (size_t)corners * sizeof *slots);
    const bool colored = slots && coloring_make(&batches->order, body, slots, corners, count, error);
    free(slots);
    return colored;
}

static bool batch_tiles(TileBatches *batches, SoftBody *body, const Tile *tiles, int count, int sides, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    const bool bends = network_bends(body);
    const int corners = tile_corner_count(sides, bends);
    if (!(batches->tiles = PLAN_NEW(plan, Tile, count, error)))
        return false;
    memcpy(batches->tiles, tiles, (size_t)count * sizeof *tiles);
    if (!color_tiles(batches, body, corners, count, error))
        return false;
    const int batch_count = batches->order.count;
    if (!(batches->offsets = plan_new(plan, (size_t)batch_count, corners * sizeof *batches->offsets, error)) ||
        !(batches->springs = PLAN_NEW(plan, SpringLanes, batch_count * sides, error)) ||
        (bends && (!(batches->hinges = PLAN_NEW(plan, HingeLanes, batch_count * sides, error)) ||
                   !(batches->shapes = PLAN_NEW(plan, HingeShape, count * sides, error)))))
        return false;
    for (int i = 0; i < batch_count * corners; i++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            batches->offsets[i][lane] =
                (uint32_t)(tiles[batches->order.members[i / corners][lane]].slots[i % corners] * sizeof(Float4));
    for (int i = 0; bends && i < count * sides; i++)
        if (tiles[i / sides].triangles[i % sides][1] >= 0)
            shape_hinge(body, &tiles[i / sides], i % sides, &batches->shapes[i]);
    return true;
}

static NetworkBatches *make_batches(SoftBody *body, Error *error)
{
    Arena arena = {0};
    Tiling tiling;
    NetworkBatches *batches = PLAN_NEW(body->plan, NetworkBatches, 1, error);
    const bool made =
        batches && tiling_make(&tiling, body, &arena, error) &&
        batch_tiles(&batches->triangles, body, tiling.tiles, tiling.triangle_count, TILE_SIDES, error) &&
        batch_tiles(&batches->singles, body, tiling.tiles + tiling.triangle_count, tiling.single_count, 1, error);
    arena_free(&arena);
    return made ? batches : NULL;
}

static bool prepare(SoftBody *body, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    plan->partition_blocks = PARTITION_BLOCKS;
    plan->partition_count = (body->shape.block_count + PARTITION_BLOCKS - 1) / PARTITION_BLOCKS;
    if (!plan->springs && !(plan->springs = PLAN_NEW(plan, NetworkPlan, 1, error)))
        return false;
    NetworkPlan *network = plan->springs;
    NetworkBatches **batches = &network->batches[network_bends(body)];
    return (network->positions ||
            (network->positions = PLAN_NEW(body->plan, Float4, soft_body_slot_count(body), error))) &&
           (*batches || (*batches = make_batches(body, error))) &&
           (body->shape.filling == 0 || shape_matching_prepare(body, error));
}

static void tune_spring(const SoftBody *body, const Tile *tile, int side, SpringLanes *lanes, int lane)
{
    const int index = tile->springs[side];
    const float inverse_mass_a = slot_inverse_mass(body->blocks, tile->slots[side_corners[side][0]]),
                inverse_mass_b = slot_inverse_mass(body->blocks, tile->slots[side_corners[side][1]]);
    const float gain = body_gain(body, inverse_mass_a + inverse_mass_b, spring_compliance(body, index));
    lanes->rest[lane] = body->springs[index].rest;
    lanes->gains[0][lane] = gain * inverse_mass_a;
    lanes->gains[1][lane] = -gain * inverse_mass_b;
}

static void tune_hinge(const SoftBody *body, const Tile *tile, int side, const HingeShape *hinge, HingeLanes *lanes,
                       int lane)
{
    if (hinge->size == 0)
        return;
    float inverse_mass[HINGE_CORNERS];
    double inverse_masses = 0, leverage = 0;
    for (int i = 0; i < HINGE_CORNERS; i++) {
        inverse_mass[i] = slot_inverse_mass(body->blocks, tile->slots[side_corners[side][i]]);
        leverage += inverse_mass[i] > 0 ? hinge->factors[i] * hinge->factors[i] : 0;
        inverse_masses += inverse_mass[i] * hinge->factors[i] * hinge->factors[i];
    }
    const double compliance = bend_compliance(body, CLOTH_RIGIDITY, hinge->size);
    const bool is_whole = triangle_is_whole(body, &body->triangles[tile->triangles[side][0]]) &&
                          triangle_is_whole(body, &body->triangles[tile->triangles[side][1]]);
    const float gain = is_whole && leverage > LEAST_HINGE_LEVERAGE ? body_gain(body, inverse_masses, compliance) : 0;
    for (int i = 0; i < HINGE_CORNERS; i++)
        lanes->gains[i][lane] = -gain * hinge->factors[i] * inverse_mass[i];
    for (int i = 1; i < HINGE_CORNERS; i++)
        lanes->factors[i - 1][lane] = hinge->factors[i];
    lanes->rest[lane] = hinge->rest;
}

static void tune_tiles(const SoftBody *body, const TileBatches *batches, int sides)
{
    for (int batch = 0; batch < batches->order.count; batch++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            for (int side = 0; side < sides; side++) {
                const int tile = batches->order.members[batch][lane];
                tune_spring(body, &batches->tiles[tile], side, &batches->springs[batch * sides + side], lane);
                if (batches->hinges)
                    tune_hinge(body, &batches->tiles[tile], side, &batches->shapes[tile * sides + side],
                               &batches->hinges[batch * sides + side], lane);
            }
}

static void tune(SoftBody *body)
{
    const NetworkBatches *batches = network_plan(body)->batches[network_bends(body)];
    tune_tiles(body, &batches->triangles, TILE_SIDES);
    tune_tiles(body, &batches->singles, 1);
    if (body->shape.filling > 0)
        shape_matching_tune(body);
}

static int refinement(const SoftBody *body, const WorldSettings *world)
{
    return body->shape.filling > 0 ? shape_matching_refinement(body, world) : fabric_refinement(body, world);
}

static void solve_partition(const GroupRun *run, int partition)
{
    SoftBody *body = run->group->bodies[0];
    KERNEL_FOR(run->simd, network_predict)(body, &run->forces, partition);
    KERNEL_FOR(run->simd, network_solve)(body, partition);
}

/* One thread solves all that joins the partitions, and then the volume, which needs the whole body. */
static void solve_seams(const GroupRun *run, int first, int end)
{
    (void)end;
    SoftBody *body = run->group->bodies[0];
    if (first > 0)
        return;
    KERNEL_FOR(run->simd, network_solve)(body, body->plan->partition_count);
    if (body->shape.enclosure != ENCLOSES_NOTHING) {
        KERNEL_FOR(run->simd, network_collect)(body);
        if (body->shape.filling > 0)
            KERNEL_FOR(run->simd, shape_matching_solve)(body);
        volume_constraint_solve(body);
    }
}

static void update_velocities(const GroupRun *run, int partition)
{
    SoftBody *body = run->group->bodies[0];
    if (body->shape.enclosure == ENCLOSES_NOTHING)
        KERNEL_FOR(run->simd, network_update_velocities)(body, partition);
    else
        WIDE_KERNEL_FOR(run->simd, integrate_velocities)(body, partition);
}

const Layout network_layout = {
    .prepare = prepare,
    .tune = tune,
    .refinement = refinement,
    .solve_partition = solve_partition,
    .solve_seams = solve_seams,
    .update_velocities = update_velocities,
};
