/* The normals that the air pushes a cloth along. */
#include "sim/air.h"
#include "sim/builders.h"
#include "sim/planner.h"
#include "suite.h"

/* On a sphere about the origin, a point's normal is near its own direction, and nearest away from the edges. */
static void check_dome(int columns, int rows)
{
    Error error;
    const double cell = 0.01;
    const ClothGrid grid = {.across = {1, 0, 0}, .down = {0, 0, 1}, .columns = columns, .rows = rows, .cell = cell};
    SoftBody *body = soft_body_new_grid(&grid, &error);
    ASSERT_OK(body && planner_prepare(body, &error) && air_prepare(body, &error));
    for (int point = 0; point < columns * rows; point++) {
        const int column = point % columns, row = point / columns;
        const Vec3 direction = {cell * column, 1, cell * row};
        slot_set_position(body->blocks, body->slots[point],
                          float3_from_vec3(vec3_scale(direction, 1 / vec3_length(direction))));
    }
    air_measure(body, (Vec3){0, 0, 0}, cpu_detect().simd);
    for (int point = 0; point < columns * rows; point++) {
        const int slot = body->slots[point], column = point % columns, row = point / columns;
        const bool on_edge = column % (columns - 1) == 0 || row % (rows - 1) == 0;
        const Float3 normal = lanes3_get(&body->plan->air[slot / LANE_COUNT].axis, slot % LANE_COUNT);
        ASSERT_VEC3_NEAR(vec3_from_float3(normal), vec3_from_float3(slot_position(body->blocks, slot)),
                         on_edge ? cell : cell / 20);
    }
    soft_body_free(body);
}

START_TEST(a_grid_of_any_width_has_the_normals_of_its_surface)
{
    for (int columns = 2; columns <= 34; columns++)
        check_dome(columns, 2 + columns % 5);
}

SUITE(air)
{
    ADD(a_grid_of_any_width_has_the_normals_of_its_surface);
}
