/* The kernels that have a build for AVX-512, at each width. */
#include "suite.h"

#include "core/hash.h"
#include "core/random.h"
#include "sim/builders.h"
#include "sim/grid.h"
#include "sim/integrate.h"
#include "sim/planner.h"
#include "sim/slice.h"
#include "sim/tethers.h"

typedef struct Kernels {
    void (*predict)(SoftBody *body, const Forces *forces, int partition);
    void (*solve)(SoftBody *body, GridPasses passes);
    void (*finish)(SoftBody *body, int partition);
    bool gathers_all; /* the tethers go block by block, and reuse no anchors */
} Kernels;

static Kernels kernels_for(SimdPath path)
{
    return (Kernels){WIDE_KERNEL_FOR(path, integrate_positions), WIDE_KERNEL_FOR(path, grid_solve),
                     WIDE_KERNEL_FOR(path, integrate_velocities), false};
}

/* Its points have masses and speeds of their own. The bits of `features` give it scattered pins, drag, shear, bend and
 * a pinned first row. */
static SoftBody *new_cloth(int columns, int rows, int features)
{
    Error error;
    Random random = random_start(1, 0);
    SoftBody *body = soft_body_new_grid(&(ClothGrid){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, columns, rows, 0.01}, &error);
    ASSERT_OK(body);
    SoftBodyMaterial material = SOFT_BODY_MATERIAL_PLAIN;
    material.damping = 1;
    material.drag = features & 2 ? 0.5 : 0;
    material.shear = features & 4 ? 0.9 : 0;
    material.bend = features & 8 ? 0.5 : 0;
    soft_body_set_material(body, &material);
    for (int point = 0; point < columns * rows; point++) {
        soft_body_set_mass(body, body->slots[point], 0.5 + random_unit(&random));
        slot_set_velocity(body->blocks, body->slots[point], float3_from_vec3(random_direction(&random)));
        if ((features & 1 && point % 37 == 0) || (features & 16 && point < columns))
            ASSERT_OK(soft_body_pin(body, point, soft_body_point(body, point), &error));
    }
    ASSERT_OK(planner_prepare(body, &error));
    return body;
}

/* Of the blocks, after a few substeps. */
static Hash simulate(Kernels kernels, int columns, int rows, int features)
{
    const WorldSettings world = {.gravity = {0, -9.81, 0}, .wind = {1, 0, 2}, .iterations = 3};
    const SolverStep step = {.world = &world, .seconds = 1.0 / 60, .host = &(Host){.cpu.threads = 1}};
    const Schedule schedule = schedule_make(&step, 1);
    SoftBody *body = new_cloth(columns, rows, features);
    const Forces forces = slice_forces(&(BodyGroup){{body}, 1}, &schedule);
    const size_t size = (size_t)body->shape.block_count * sizeof *body->blocks;
    slice_begin(body, &schedule, 0);
    if (columns == 16 && features == 18)
        ck_assert_int_eq(body->plan->tethers->stride, 2);
    if (kernels.gathers_all && body->shape.pin_count > 0) {
        body->plan->tethers->stride = 1;
        memset(body->plan->tethers->repeats, 0, (size_t)body->shape.block_count);
    }
    const Hash before = hash_bytes(body->blocks, size);
    for (int substep = 0; substep < schedule.substep_count; substep++) {
        for (int i = 0; i < body->plan->partition_count; i++) {
            kernels.predict(body, &forces, i);
            kernels.solve(body, grid_plan(body)->bands[i]);
            kernels.solve(body, grid_plan(body)->seams[i]);
        }
        slice_place_anchors(body, &schedule, substep);
        for (int i = 0; i < body->plan->partition_count; i++)
            kernels.finish(body, i);
    }
    const Hash after = hash_bytes(body->blocks, size);
    ck_assert(!hash_equal(before, after) && vec3_is_finite(soft_body_point(body, 1)));
    soft_body_free(body);
    return after;
}

/* Rows of two to seven blocks, odd and even counts of blocks and of links, and a last band of one row. */
START_TEST(sixteen_lanes_give_the_bits_of_eight)
{
    static const int sizes[][2] = {{2, 2}, {16, 16}, {9, 49}, {17, 3}, {24, 35}, {29, 5}, {33, 19}, {41, 4}, {56, 27}};
    const Kernels portable = {integrate_positions_wide, grid_solve_wide, integrate_velocities_wide, false};
    Kernels plain = kernels_for(SIMD_BASELINE);
    plain.gathers_all = true;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int features = 0; features < 32; features += 3) {
            const Hash expected = simulate(portable, sizes[i][0], sizes[i][1], features);
            ck_assert(hash_equal(simulate(plain, sizes[i][0], sizes[i][1], features), expected));
            for (SimdPath path = SIMD_BASELINE; path <= cpu_detect().simd; path++)
                ck_assert_msg(hash_equal(simulate(kernels_for(path), sizes[i][0], sizes[i][1], features), expected),
                              "%s differs on %d by %d", simd_name(path), sizes[i][0], sizes[i][1]);
        }
}
END_TEST

SUITE(wide)
{
    ADD(sixteen_lanes_give_the_bits_of_eight);
}
