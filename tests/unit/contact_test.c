/* The contact kernel on scattered points, among more colliders than one block holds. */
#include "suite.h"

#include "core/random.h"
#include "sim/collision/contact.h"
#include "sim/tolerances.h"

enum { SIDE = 5, BLOCKS = 50 };
static const double SPACING = 1.5, POINT_RADIUS = 0.02, STEP = 0.01;
static const Vec3 ORIGIN = {1000, -20, 300};

static Quat random_rotation(Random *random)
{
    const Vec3 axis = random_direction(random);
    return quat_axis_angle(axis, 6 * random_unit(random));
}

/* A grid of moving spheres, capsules and boxes that never touch one another. */
static ColliderSet scatter_colliders(Random *random)
{
    static const Shape shapes[] = {{SHAPE_SPHERE, .radius = 0.4},
                                   {SHAPE_CAPSULE, .radius = 0.25, .half_size = {0, 0.25, 0}},
                                   {SHAPE_BOX, .half_size = {0.2, 0.3, 0.35}}};
    Error error;
    ColliderSet set = {0};
    collider_set_begin(&set, STEP);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int column = i % SIDE, row = i / SIDE;
        Collider collider = {.shape = shapes[i % 3], .friction = 0};
        collider.to = (ColliderPose){vec3_add_scaled(ORIGIN, (Vec3){column, 0, row}, SPACING), random_rotation(random)};
        collider.from = collider.to;
        collider.from.position = vec3_add_scaled(collider.to.position, random_direction(random), 0.05);
        ASSERT_OK(collider_set_add(&set, collider, &error));
    }
    ASSERT_OK(collider_set_index(&set, &error));
    return set;
}

/* Each run is a cluster, so that culling has something to leave out. Lane 3 is pinned. */
static void scatter_points(Random *random, ParticleBlock *blocks)
{
    memset(blocks, 0, BLOCKS * sizeof *blocks);
    Vec3 center = {0, 0, 0};
    for (int slot = 0; slot < BLOCKS * LANE_COUNT; slot++) {
        if (slot % (CONTACT_RUN * LANE_COUNT) == 0) {
            center.x = random_unit(random) * SPACING * (SIDE - 1);
            center.z = random_unit(random) * SPACING * (SIDE - 1);
        }
        const Vec3 way = random_direction(random);
        slot_set_position(blocks, slot, float3_from_vec3(vec3_add_scaled(center, way, random_unit(random))));
        slot_set_velocity(blocks, slot, float3_from_vec3(vec3_scale(random_direction(random), 20)));
        slot_set_inverse_mass(blocks, slot, slot % LANE_COUNT == 3 ? 0 : 1);
    }
}

static double clearance(const ColliderSet *set, Float3 point)
{
    double least = INFINITY;
    for (const Collider *collider = set->items; collider < set->items + set->count; collider++) {
        const Vec3 offset = vec3_sub(vec3_add(ORIGIN, vec3_from_float3(point)), collider->to.position);
        const Vec3 local = quat_rotate(quat_conjugate(collider->to.rotation), offset);
        const Vec3 past = vec3_sub(vec3_max(local, vec3_scale(local, -1)), collider->shape.half_size);
        least = fmin(least, vec3_length(vec3_max(past, (Vec3){0, 0, 0})) - collider->shape.radius);
    }
    return least - POINT_RADIUS;
}

static void solve(SimdPath path, const ColliderSet *set, ParticleBlock *blocks)
{
    Error error;
    Contacts contacts = {0};
    contacts_begin(&contacts, set, &(ContactBody){.blocks = blocks, .origin = ORIGIN, .radius = POINT_RADIUS});
    KERNEL_FOR(path, contacts_solve)(&contacts, 0, BLOCKS, (Substep){1e-3F, 1});
    ASSERT_OK(contacts_check(&contacts, &error));
    contacts_free(&contacts);
}

START_TEST(free_points_end_outside_and_the_rest_are_left_alone)
{
    Random random = random_start((uint64_t)_i, 0);
    ColliderSet set = scatter_colliders(&random);
    ParticleBlock before[BLOCKS], after[BLOCKS];
    scatter_points(&random, before);
    memcpy(after, before, sizeof after);
    solve(SIMD_BASELINE, &set, after);
    int inside = 0;
    for (int slot = 0; slot < BLOCKS * LANE_COUNT; slot++) {
        const Float3 was = slot_position(before, slot), is = slot_position(after, slot);
        const bool is_free = slot_inverse_mass(before, slot) > 0;
        inside += is_free && clearance(&set, was) < 0;
        if (is_free)
            ck_assert_double_ge(clearance(&set, is), -1e-5);
        if (!is_free || clearance(&set, was) > 0.06)
            ASSERT_VEC3_NEAR(vec3_from_float3(is), vec3_from_float3(was), 0);
    }
    ck_assert_int_gt(inside, 5);

    solve(cpu_detect().simd, &set, before);
    ck_assert_mem_eq(before, after, sizeof after);
    collider_set_free(&set);
}
END_TEST

/* How far behind the plane that touches a capsule, beside where it began the substep, a point ends. */
static double depth_behind_plane(const Collider *capsule, Vec3 point, Vec3 velocity, double seconds)
{
    const Vec3 offset = vec3_sub(vec3_add(ORIGIN, point), capsule->to.position);
    const Vec3 relative = vec3_sub(velocity, vec3_add(capsule->velocity, vec3_cross(capsule->spin, offset)));
    const Vec3 start = vec3_add_scaled(offset, relative, -seconds);
    const Vec3 axis = quat_rotate(capsule->to.rotation, (Vec3){0, 1, 0});
    const double half = capsule->shape.half_size.y;
    const Vec3 out = vec3_add_scaled(start, axis, -scalar_clamp(vec3_dot(start, axis), -half, half));
    return capsule->shape.radius + POINT_RADIUS - vec3_length(out) - seconds * vec3_dot(relative, vec3_normalize(out));
}

/* One free point to a run, so that no neighbour lets it through the cull or sends it round again. */
START_TEST(points_that_skim_a_moving_capsule_are_pushed_just_where_they_cross_its_plane)
{
    const double seconds = 1e-3, radius = 0.05, half = 0.2;
    Random random = random_start((uint64_t)_i, 1);
    Error error;
    ColliderSet set = {0};
    collider_set_begin(&set, seconds);
    const Quat rotation = quat_exp(random_direction(&random));
    const ColliderPose from = {vec3_add_scaled(ORIGIN, random_direction(&random), _i % 2 * 0.01),
                               quat_mul(quat_exp(vec3_scale(random_direction(&random), _i / 2 % 2 * 0.03)), rotation)};
    const Shape shape = {.type = SHAPE_CAPSULE, .radius = radius, .half_size = {0, half, 0}};
    ASSERT_OK(collider_set_add(&set, (Collider){.shape = shape, .from = from, .to = {ORIGIN, rotation}}, &error));
    ASSERT_OK(collider_set_index(&set, &error));
    int outside_and_pushed = 0;
    for (int trial = 0; trial < 80; trial++) {
        ParticleBlock before[BLOCKS] = {0}, after[BLOCKS];
        for (int slot = 0; slot < BLOCKS * LANE_COUNT; slot += CONTACT_RUN * LANE_COUNT) {
            const Vec3 way = vec3_normalize(vec3_reject(random_direction(&random), (Vec3){0, 1, 0}));
            const Vec3 local = vec3_add_scaled((Vec3){0, half * (2 * random_unit(&random) - 1), 0}, way,
                                               radius + POINT_RADIUS + 1e-3 * random_unit(&random));
            slot_set_position(before, slot, float3_from_vec3(quat_rotate(rotation, local)));
            slot_set_velocity(before, slot, float3_from_vec3(vec3_scale(random_direction(&random), _i < 4 ? 0 : 15)));
            slot_set_inverse_mass(before, slot, 1);
        }
        memcpy(after, before, sizeof after);
        solve(cpu_detect().simd, &set, after);
        for (int slot = 0; slot < BLOCKS * LANE_COUNT; slot += CONTACT_RUN * LANE_COUNT) {
            const Vec3 was = vec3_from_float3(slot_position(before, slot));
            const double depth =
                depth_behind_plane(set.items, was, vec3_from_float3(slot_velocity(before, slot)), seconds);
            const double moved = vec3_distance(vec3_from_float3(slot_position(after, slot)), was);
            if (depth < LARGE_PUSH) /* beyond which it goes round again */
                ck_assert_double_eq_tol(moved, fmax(depth, 0), 1e-6);
            outside_and_pushed += depth > 1e-5;
        }
    }
    ck_assert_int_gt(outside_and_pushed, 5);
    collider_set_free(&set);
}
END_TEST

SUITE(contact)
{
    tcase_add_loop_test(tests, free_points_end_outside_and_the_rest_are_left_alone, 0, 8);
    tcase_add_loop_test(tests, points_that_skim_a_moving_capsule_are_pushed_just_where_they_cross_its_plane, 1, 8);
}
