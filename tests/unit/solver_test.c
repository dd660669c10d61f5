#include "suite.h"

#include "anim/primitives.h"
#include "core/hash.h"
#include "core/memory.h"
#include "sim/builders.h"
#include "sim/coloring.h"
#include "sim/planner.h"
#include "sim/soft_body_archive.h"
#include "sim/solver.h"
#include "sim/springs.h"
#include "sim/tethers.h"
#include "sim/tiling.h"

#include <omp.h>

enum { ROPES = 11, BODIES = ROPES + 5 };

static const WorldSettings world = {.gravity = {0, -9.81, 0}, .wind = {1, 0, 2}, .iterations = 20};
static const double STEP = 1.0 / 50;

static bool advance(SoftBody *const *bodies, int count, Cpu cpu, int steps, int *culprit, Error *error)
{
    Solver *solver = solver_new(error);
    ColliderSet colliders = {0};
    cpu.always_shares = true;
    const Host host = {.cpu = cpu};
    const SolverStep step = {.world = &world, .colliders = &colliders, .seconds = STEP, .host = &host};
    collider_set_begin(&colliders, STEP);
    bool advanced = solver && collider_set_add_floor(&colliders, -0.01, 0.5, error);
    for (int i = 0; advanced && i < steps; i++)
        advanced = solver_advance(solver, &(SolverBodies){.bodies = bodies, .count = count}, &step, culprit, error);
    collider_set_free(&colliders);
    solver_free(solver);
    return advanced;
}

static SoftBody *new_grid(int columns, int rows)
{
    Error error;
    SoftBody *body = soft_body_new_grid(&(ClothGrid){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, columns, rows, 0.01}, &error);
    ASSERT_OK(body);
    return body;
}

/* Every layout, with a grid and a mesh that are large enough for three threads and for two. Each tears. */
static void make_bodies(SoftBody *bodies[BODIES])
{
    Error error;
    Mesh *sheet = primitive_grid(80, 80, 0.01, &error), *ball = primitive_sphere(0.1, &error);
    bodies[0] = new_grid(96, 97);
    bodies[1] = soft_body_new_surface(sheet, (Vec3){0, 0, 0}, &error);
    bodies[2] = new_grid(13, 9);
    bodies[3] = soft_body_new_jelly(ball, (Vec3){0, 0.1, 0}, &error);
    bodies[4] = soft_body_new_ring((Vec3){0, 0.1, 0}, 21, 0.1, &error);
    for (int i = 0; i < ROPES; i++)
        bodies[5 + i] = soft_body_new_rope((Vec3){0, 0, 0}, (Vec3){0.1, 0.1, 0}, 10 + i, 0.2, world.gravity, &error);
    mesh_release(sheet);
    mesh_release(ball);
    for (int i = 0; i < BODIES; i++) {
        SoftBodyMaterial material = SOFT_BODY_MATERIAL_PLAIN;
        material.stiffness = 0.9;
        material.shear = material.bend = material.pressure = material.drag = 0.5;
        material.tear = 0.2;
        material.thickness = i == 1 || i == 2 ? 0.01 : 0;
        soft_body_set_material(bodies[i], &material);
        const int last = bodies[i]->shape.point_count - 1;
        ASSERT_OK(soft_body_pin(bodies[i], 0, vec3_add(soft_body_point(bodies[i], 0), (Vec3){-0.1, 0.2, 0}), &error));
        ASSERT_OK(soft_body_pin(bodies[i], last, soft_body_point(bodies[i], last), &error));
    }
}

/* Of all that the bodies are. Frees them. */
static Hash finish(SoftBody *bodies[BODIES])
{
    Error error;
    Buffer saved = {0};
    Archive archive = archive_saving(&saved);
    for (int i = 0; i < BODIES; i++) {
        archive_soft_body(&archive, &bodies[i]);
        soft_body_free(bodies[i]);
    }
    ASSERT_OK(archive_finish(&archive, &error));
    const Hash hash = hash_bytes(saved.data, saved.size);
    buffer_free(&saved);
    return hash;
}

static void replace_with_restored(SoftBody **body)
{
    Error error;
    Buffer saved = {0};
    Archive out = archive_saving(&saved);
    archive_soft_body(&out, body);
    ASSERT_OK(archive_finish(&out, &error));
    soft_body_free(*body);
    *body = NULL;
    Archive in = archive_restoring(buffer_bytes(&saved));
    archive_soft_body(&in, body);
    ASSERT_OK(archive_finish(&in, &error));
    buffer_free(&saved);
}

static Hash run(Cpu cpu, bool restores)
{
    Error error;
    SoftBody *bodies[BODIES];
    int culprit;
    make_bodies(bodies);
    for (int half = 0; half < 2; half++) {
        /* Alone, each of the large ones takes every thread. */
        ASSERT_OK(advance(bodies, 1, cpu, 1, &culprit, &error));
        ASSERT_OK(advance(bodies + 1, 1, cpu, 1, &culprit, &error));
        ASSERT_OK(advance(bodies + 2, BODIES - 2, cpu, 2, &culprit, &error));
        for (int i = 0; restores && i < BODIES; i++)
            replace_with_restored(&bodies[i]);
    }
    ck_assert_int_gt(bodies[0]->shape.torn_count, 0);
    ck_assert_int_gt(bodies[1]->shape.torn_count, 0);
    return finish(bodies);
}

START_TEST(every_path_thread_count_and_restore_gives_the_same_bits)
{
    const SimdPath widest = cpu_detect().simd;
    const Hash expected = run((Cpu){.simd = widest, .threads = 1}, false);
    for (SimdPath path = SIMD_BASELINE; path < widest; path++)
        ck_assert(hash_equal(run((Cpu){.simd = path, .threads = 1}, false), expected));
    ck_assert(hash_equal(run((Cpu){.simd = widest, .threads = 2}, false), expected));
    ck_assert(hash_equal(run((Cpu){.simd = widest, .threads = 3}, false), expected));
    ck_assert(hash_equal(run((Cpu){.simd = widest, .threads = 1}, true), expected));
}
END_TEST

START_TEST(a_state_that_is_not_finite_names_its_body_and_point)
{
    Error error;
    SoftBody *bodies[] = {new_grid(3, 3), new_grid(3, 3)};
    SoftBodyMaterial loose = SOFT_BODY_MATERIAL_PLAIN;
    loose.stiffness = 0;
    soft_body_set_material(bodies[1], &loose);
    slot_set_velocity(bodies[1]->blocks, bodies[1]->slots[0], (Float3){INFINITY, 0, 0});
    int culprit = -1;
    ASSERT_FAILS(advance(bodies, 2, cpu_detect(), 1, &culprit, &error), "point 1 is no longer finite");
    ck_assert_int_eq(culprit, 1);
    soft_body_free(bodies[0]);
    soft_body_free(bodies[1]);
}
END_TEST

static double reach_of(SoftBody *body, int point)
{
    Error error;
    ASSERT_OK(planner_prepare(body, &error));
    planner_refresh(body, (SubstepTime){1e-3, 1e-3});
    const int slot = body->slots[point];
    return body->plan->tethers->blocks[slot / LANE_COUNT].reach[slot % LANE_COUNT];
}

START_TEST(tethers_measure_the_shortest_way_through_the_cloth)
{
    Error error;
    enum { SIDE = 21 };
    SoftBody *body = new_grid(SIDE, SIDE);
    ASSERT_OK(soft_body_pin(body, 0, soft_body_point(body, 0), &error));
    /* With no diagonals, the cloth can be drawn out along its threads. */
    ASSERT_NEAR(reach_of(body, 8 * SIDE + 15), 0.23, 1e-6);
    SoftBodyMaterial material = SOFT_BODY_MATERIAL_PLAIN;
    material.shear = 1;
    soft_body_set_material(body, &material);
    ASSERT_NEAR(reach_of(body, 8 * SIDE + 15), 0.17, 1e-6);

    /* A slit below the first row, from the left edge up to the tenth column. */
    int32_t slit[SIDE][2];
    for (int column = 0; column < SIDE; column++) {
        slit[column][0] = column + 1;
        slit[column][1] = SIDE + column + 1;
    }
    ASSERT_OK(soft_body_set_torn(body, (int32_t *)slit, 10, &error));
    ASSERT_NEAR(reach_of(body, SIDE), 0.1 + 0.01 + 0.1, 1e-6);
    ASSERT_OK(soft_body_set_torn(body, (int32_t *)slit, SIDE, &error));
    ck_assert(isinf(reach_of(body, SIDE)));
    soft_body_free(body);
}
END_TEST

START_TEST(a_hub_with_more_springs_than_colours_is_batched_without_conflict)
{
    Error error;
    enum { RIM = 150 };
    Vec3 points[RIM + 1] = {{0, 0, 0}};
    int32_t links[2 * RIM][2];
    for (int i = 0; i < RIM; i++) {
        points[i + 1] = (Vec3){i, 1, 0};
        links[i][0] = 0;
        links[RIM + i][0] = (i + 1) % RIM + 1;
        links[i][1] = links[RIM + i][1] = i + 1;
    }
    SoftBody *body = soft_body_new_linked(points, RIM + 1, (uint32_t *)links, 2 * RIM, &error);
    Coloring batches = {0};
    ASSERT_OK(planner_prepare(body, &error) && coloring_make(&batches, body, (int32_t *)links, 2, 2 * RIM, &error));
    int uses[2 * RIM] = {0};
    int touches[RIM + 1] = {0};
    for (int i = 0; i < batches.count; i++) {
        const int32_t *members = batches.members[i];
        for (int lane = 0; lane < LANE_COUNT && (lane == 0 || members[lane] != members[0]); lane++) {
            uses[members[lane]]++;
            ck_assert(touches[links[members[lane]][0]]++ == 0 && touches[links[members[lane]][1]]++ == 0);
        }
        if (batches.color_ends[i] == i + 1)
            memset(touches, 0, sizeof touches);
    }
    for (int i = 0; i < 2 * RIM; i++)
        ck_assert_int_eq(uses[i], 1);
    soft_body_free(body);
}
END_TEST

static bool has_corner(const Triangle *triangle, int slot)
{
    return triangle->slots[0] == slot || triangle->slots[1] == slot || triangle->slots[2] == slot;
}

/* Returns whether the side is a hinge. */
static bool check_side(const SoftBody *body, const Tile *tile, int side)
{
    const Spring *spring = &body->springs[tile->springs[side]];
    const int *corners = side_corners[side], a = tile->slots[corners[0]], b = tile->slots[corners[1]];
    ck_assert((spring->a == a && spring->b == b) || (spring->a == b && spring->b == a));
    if (tile->triangles[side][1] < 0)
        return false;
    const Triangle *one = &body->triangles[tile->triangles[side][0]],
                   *other = &body->triangles[tile->triangles[side][1]];
    const int near = tile->slots[corners[2]], far = tile->slots[corners[3]];
    ck_assert(has_corner(one, a) && has_corner(one, b) && has_corner(other, a) && has_corner(other, b));
    ck_assert(has_corner(one, near) != has_corner(one, far) && has_corner(other, near) != has_corner(other, far));
    for (int i = 0; i < corners[3]; i++)
        ck_assert_int_ne(tile->slots[i], far);
    return true;
}

/* Returns how many of the tiles are triangles. Releases the mesh. */
static int check_tiling(Mesh *mesh, int expected_hinges)
{
    Error error;
    Arena arena = {0};
    Tiling tiling = {0};
    SoftBody *body = soft_body_new_surface(mesh, (Vec3){0, 0, 0}, &error);
    int *uses = ARENA_NEW(&arena, int, body->shape.spring_count, &error), hinges = 0;
    ASSERT_OK(uses && tiling_make(&tiling, body, &arena, &error));
    for (int i = 0; i < tiling.triangle_count + tiling.single_count; i++)
        for (int side = 0; side < (i < tiling.triangle_count ? TILE_SIDES : 1); side++) {
            uses[tiling.tiles[i].springs[side]]++;
            hinges += check_side(body, &tiling.tiles[i], side);
        }
    for (int i = 0; i < body->shape.spring_count; i++)
        ck_assert_int_eq(uses[i], 1);
    ck_assert_int_eq(hinges, expected_hinges);
    arena_free(&arena);
    soft_body_free(body);
    mesh_release(mesh);
    return tiling.triangle_count;
}

static Mesh *mesh_of(const uint32_t (*triangles)[3], int count)
{
    static const Float3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, -1, -1}};
    Error error;
    Mesh *mesh = mesh_new(5, count, 0, &error);
    ASSERT_OK(mesh);
    memcpy(mesh->positions, points, sizeof points);
    memcpy(mesh->triangles, triangles, (size_t)count * sizeof *triangles);
    return mesh;
}

START_TEST(tiles_hold_each_spring_and_hinge_once)
{
    Error error;
    Mesh *sheet = primitive_grid(9, 9, 0.1, &error), *ball = primitive_sphere(1, &error);
    const int cells = sheet->triangle_count / 2, side = (int)sqrt(cells);
    ck_assert_int_eq(check_tiling(sheet, 3 * cells - 2 * side), cells);
    ck_assert_int_gt(check_tiling(ball, ball->triangle_count * 3 / 2), 0);
    const uint32_t tetrahedron[][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    const uint32_t three_on_an_edge[][3] = {{0, 1, 2}, {0, 1, 3}, {0, 1, 4}}, two_sided[][3] = {{0, 1, 2}, {2, 1, 0}};
    ck_assert_int_eq(check_tiling(mesh_of(tetrahedron, 4), 6), 0);
    ck_assert_int_eq(check_tiling(mesh_of(three_on_an_edge, 3), 1), 1);
    ck_assert_int_eq(check_tiling(mesh_of(two_sided, 2), 0), 1);
}
END_TEST

START_TEST(a_long_step_can_be_interrupted)
{
    Error error;
    SoftBody *body = new_grid(40, 40);
    Solver *solver = solver_new(&error);
    Interrupt interrupt = {.raised = 1};
    const Host host = {.interrupt = &interrupt};
    SolverStep step = {.world = &world, .colliders = &(ColliderSet){0}, .seconds = 3600, .host = &host};
    int culprit;
    ASSERT_FAILS(solver_advance(solver, &(SolverBodies){.bodies = &body, .count = 1}, &step, &culprit, &error),
                 "interrupted");
    step.seconds = 1e9;
    ASSERT_FAILS(solver_advance(solver, &(SolverBodies){.bodies = &body, .count = 1}, &step, &culprit, &error),
                 "more than the limit");
    collider_set_free(step.colliders);
    solver_free(solver);
    soft_body_free(body);
}
END_TEST

/* Steps them all at once, with the first `linked` in one island. */
static Hash run_linked(int threads, int linked)
{
    Error error;
    SoftBody *bodies[BODIES];
    BodyLink links[BODIES];
    make_bodies(bodies);
    for (int i = 1; i < linked; i++)
        links[i - 1] = (BodyLink){linked - i, linked - i - 1};
    Solver *solver = solver_new(&error);
    ColliderSet colliders = {0};
    collider_set_begin(&colliders, STEP);
    ASSERT_OK(collider_set_add_floor(&colliders, -0.01, 0.5, &error));
    const Host host = {.cpu = {.threads = threads, .always_shares = true}};
    const SolverStep step = {.world = &world, .colliders = &colliders, .seconds = STEP, .host = &host};
    int culprit;
    ASSERT_OK(solver_advance(
        solver, &(SolverBodies){.bodies = bodies, .count = BODIES, .links = links, .link_count = linked - 1}, &step,
        &culprit, &error));
    collider_set_free(&colliders);
    solver_free(solver);
    return finish(bodies);
}

/* The first seven need no extra substeps, and nothing acts between them. */
START_TEST(bodies_in_one_island_move_as_they_do_alone)
{
    const Hash expected = run_linked(1, 1);
    ck_assert(hash_equal(run_linked(1, 7), expected));
    ck_assert(hash_equal(run_linked(3, 7), expected));
}
END_TEST

START_TEST(links_join_islands_and_lone_chains_share_one)
{
    Error error;
    SoftBody *bodies[6];
    for (int i = 0; i < 6; i++)
        bodies[i] =
            i % 2 ? new_grid(3, 3) : soft_body_new_rope((Vec3){0, 0, 0}, (Vec3){1, 0, 0}, 4, 1, world.gravity, &error);
    Islands islands = {0};
    ASSERT_OK(islands_build(&islands, &(SolverBodies){.bodies = bodies, .count = 6}, (BodyLink[]){{5, 2}, {1, 5}}, 2,
                            &world, &error));
    ck_assert_int_eq(islands.count, 3);
    ck_assert_int_eq(islands.groups[0].count, 2);
    ck_assert_ptr_eq(islands.groups[0].bodies[1], bodies[4]);
    ck_assert_int_eq(islands.items[1].group_count, 3);
    const int linked[] = {1, 2, 5};
    for (int i = 0; i < 3; i++)
        ck_assert_ptr_eq(islands.groups[1 + i].bodies[0], bodies[linked[i]]);
    ck_assert_ptr_eq(islands.groups[islands.items[2].first_group].bodies[0], bodies[3]);
    islands_free(&islands);
    for (int i = 0; i < 6; i++)
        soft_body_free(bodies[i]);
}
END_TEST

static void note_thread(void *context, SoftBody *body, Substep substep)
{
    (void)body, (void)substep;
    *(unsigned *)context |= 1U << omp_get_thread_num();
}

/* They are far too small to pay for threads, so each step would also lengthen the back-off. */
START_TEST(a_run_that_always_shares_uses_every_thread_in_every_step)
{
    Error error;
    SoftBody *bodies[] = {new_grid(2, 2), new_grid(2, 2), new_grid(2, 2)};
    unsigned threads[3] = {0};
    for (int i = 0; i < 3; i++)
        bodies[i]->driver = (Driver){note_thread, &threads[i]};
    int culprit;
    ASSERT_OK(advance(bodies, 3, (Cpu){.threads = 3}, 20, &culprit, &error));
    for (int i = 0; i < 3; i++) {
        ck_assert_uint_eq(threads[i], 1U << i);
        soft_body_free(bodies[i]);
    }
}
END_TEST

SUITE(solver)
{
    ADD(bodies_in_one_island_move_as_they_do_alone);
    ADD(links_join_islands_and_lone_chains_share_one);
    ADD(a_run_that_always_shares_uses_every_thread_in_every_step);
    ADD(every_path_thread_count_and_restore_gives_the_same_bits);
    ADD(a_state_that_is_not_finite_names_its_body_and_point);
    ADD(tethers_measure_the_shortest_way_through_the_cloth);
    ADD(a_hub_with_more_springs_than_colours_is_batched_without_conflict);
    ADD(tiles_hold_each_spring_and_hinge_once);
    ADD(a_long_step_can_be_interrupted);
}
