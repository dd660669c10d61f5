#include "sim/grid.h"

#include "core/limit.h"
#include "sim/builders.h"
#include "sim/compliance.h"
#include "sim/fabric.h"
#include "sim/integrate.h"

enum {
    BAND_BLOCKS = 96,    /* about what the first cache holds */
    BAND_LEAST_ROWS = 4, /* a seam bends two rows on either side, and seams must not meet */
};

/* A strip's two ends must be in different blocks. */
static int row_width(int columns)
{
    return int_max(2, lanes_needed(columns));
}

static int grid_slot(const SoftBodyShape *shape, int column, int row)
{
    const int width = row_width(shape->columns);
    return (row * width + column % width) * LANE_COUNT + column / width;
}

/* The index of a spring, or -1 past an edge. */
static int grid_spring(const SoftBodyShape *shape, GridLink link, int column, int row)
{
    const int columns = shape->columns, rows = shape->rows;
    if (column < 0 || row < 0 || column >= columns - (link != GRID_DOWN) || row >= rows - (link != GRID_RIGHT))
        return -1;
    if (link == GRID_RIGHT)
        return row * (columns - 1) + column;
    if (link == GRID_DOWN)
        return rows * (columns - 1) + row * columns + column;
    return shape->structural_count + 2 * (row * (columns - 1) + column) + (link == GRID_RISING);
}

static void join_cell(SoftBody *body, int column, int row, const float rest[GRID_SPRING_KINDS])
{
    const SoftBodyShape *shape = &body->shape;
    const int here = grid_slot(shape, column, row), right = grid_slot(shape, column + 1, row);
    const int below = grid_slot(shape, column, row + 1), opposite = grid_slot(shape, column + 1, row + 1);
    const int ends[GRID_SPRING_KINDS][2] = {{here, right}, {here, below}, {here, opposite}, {below, right}};
    int springs[GRID_SPRING_KINDS];
    for (GridLink link = 0; link < GRID_SPRING_KINDS; link++) {
        springs[link] = grid_spring(shape, link, column, row);
        if (springs[link] >= 0)
            body->springs[springs[link]] = (Spring){
                .a = ends[link][0], .b = ends[link][1], .rest = rest[link], .size = 1, .stiffness = SPRING_AS_BODY};
    }
    if (springs[GRID_FALLING] < 0)
        return;
    const int bottom = grid_spring(shape, GRID_RIGHT, column, row + 1);
    const int far_side = grid_spring(shape, GRID_DOWN, column + 1, row);
    Triangle *pair = &body->triangles[springs[GRID_FALLING] - shape->structural_count];
    pair[0] = (Triangle){{here, below, opposite}, {bottom, springs[GRID_FALLING], springs[GRID_DOWN]}};
    pair[1] = (Triangle){{here, opposite, right}, {far_side, springs[GRID_RIGHT], springs[GRID_FALLING]}};
}

SoftBody *soft_body_new_grid(const ClothGrid *grid, Error *error)
{
    const int columns = grid->columns, rows = grid->rows;
    if (!limit_check((int64_t)columns * rows, LIMIT_POINTS, "points", error))
        return NULL;
    const Vec3 across = vec3_scale(grid->across, grid->cell), down = vec3_scale(grid->down, grid->cell);
    const Vec3 middle = vec3_add_scaled(vec3_scale(across, (columns - 1) / 2.0), down, (rows - 1) / 2.0);
    const int cells = (columns - 1) * (rows - 1), structural = rows * (columns - 1) + columns * (rows - 1);
    SoftBody *body = soft_body_allocate((SoftBodyShape){.origin = vec3_add(grid->origin, middle),
                                                        .spacing = grid->cell,
                                                        .point_count = columns * rows,
                                                        .particle_count = columns * rows,
                                                        .block_count = row_width(columns) * rows,
                                                        .structural_count = structural,
                                                        .spring_count = structural + 2 * cells,
                                                        .triangle_count = 2 * cells,
                                                        .columns = columns,
                                                        .rows = rows},
                                        &grid_layout, error);
    if (!body)
        return NULL;
    const float rest[GRID_SPRING_KINDS] = {(float)grid->cell, (float)grid->cell,
                                           (float)vec3_length(vec3_add(across, down)),
                                           (float)vec3_distance(across, down)};
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            const Vec3 place = vec3_add_scaled(vec3_scale(across, column), down, row);
            soft_body_place(body, row * columns + column, grid_slot(&body->shape, column, row),
                            vec3_sub(place, middle));
            join_cell(body, column, row, rest);
        }
    return body;
}

static bool prepare(SoftBody *body, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    if (plan->springs)
        return true;
    GridPlan *grid = PLAN_NEW(plan, GridPlan, 1, error);
    if (!grid)
        return false;
    plan->row_blocks = grid->width = row_width(body->shape.columns);
    grid->band_rows = int_max(BAND_LEAST_ROWS, BAND_BLOCKS / grid->width / 2 * 2);
    plan->partition_blocks = grid->band_rows * grid->width;
    plan->partition_count = (body->shape.rows + grid->band_rows - 1) / grid->band_rows;
    for (GridLink link = 0; link < GRID_LINK_KINDS; link++)
        if (!(grid->gains[link] = PLAN_NEW(plan, Lanes, body->shape.block_count, error)))
            return false;
    if (!grid_plan_passes(body, grid, error))
        return false;
    plan->springs = grid;
    return true;
}

/* Of the bend over two springs in a line. */
static float bend_gain(const SoftBody *body, int first, int second, double compliance)
{
    if (first < 0 || second < 0)
        return 0;
    const Spring *a = &body->springs[first], *b = &body->springs[second];
    if (!isfinite(spring_softness(body, first)) || !isfinite(spring_softness(body, second)))
        return 0;
    const ParticleBlock *blocks = body->blocks;
    return body_gain(
        body, slot_inverse_mass(blocks, a->a) + 4 * slot_inverse_mass(blocks, a->b) + slot_inverse_mass(blocks, b->b),
        compliance);
}

static void tune_cell(SoftBody *body, int column, int row, double bending)
{
    GridPlan *grid = grid_plan(body);
    const SoftBodyShape *shape = &body->shape;
    const int slot = body->slots[row * shape->columns + column], block = slot / LANE_COUNT, lane = slot % LANE_COUNT;
    int springs[GRID_SPRING_KINDS];
    for (GridLink link = 0; link < GRID_SPRING_KINDS; link++) {
        springs[link] = grid_spring(shape, link, column, row);
        if (springs[link] < 0)
            continue;
        const Spring *spring = &body->springs[springs[link]];
        const float gain =
            body_gain(body, slot_inverse_mass(body->blocks, spring->a) + slot_inverse_mass(body->blocks, spring->b),
                      spring_compliance(body, springs[link]));
        grid->gains[link][block][lane] = gain;
        grid->rest[link] = spring->rest;
        if (link >= GRID_FALLING && gain > 0)
            grid->acts[GRID_FALLING] = grid->acts[GRID_RISING] = true;
    }
    if (!grid->acts[GRID_BEND_ACROSS])
        return;
    grid->gains[GRID_BEND_ACROSS][block][lane] =
        bend_gain(body, springs[GRID_RIGHT], grid_spring(shape, GRID_RIGHT, column + 1, row), bending);
    grid->gains[GRID_BEND_DOWN][block][lane] =
        bend_gain(body, springs[GRID_DOWN], grid_spring(shape, GRID_DOWN, column, row + 1), bending);
}

static void tune(SoftBody *body)
{
    GridPlan *grid = grid_plan(body);
    grid->acts[GRID_RIGHT] = grid->acts[GRID_DOWN] = true;
    grid->acts[GRID_FALLING] = grid->acts[GRID_RISING] = false;
    grid->acts[GRID_BEND_ACROSS] = grid->acts[GRID_BEND_DOWN] = body->material.bend > 0;
    const double bending = bend_compliance(body, CLOTH_RIGIDITY, body->shape.spacing);
    for (int row = 0; row < body->shape.rows; row++)
        for (int column = 0; column < body->shape.columns; column++)
            tune_cell(body, column, row, bending);
}

static void tear_cell(SoftBody *body, int column, int row)
{
    const int falling = grid_spring(&body->shape, GRID_FALLING, column, row);
    if (falling >= 0)
        body->springs[falling].torn = body->springs[falling + 1].torn = true;
}

/* Those of the cells on either side of a structural spring. */
static void tear_diagonals(SoftBody *body, int spring)
{
    const int point = body->points[body->springs[spring].a], columns = body->shape.columns;
    const int column = point % columns, row = point / columns;
    const bool runs_right = body->points[body->springs[spring].b] == point + 1;
    tear_cell(body, column, row);
    tear_cell(body, column - !runs_right, row - runs_right);
}

static void solve_partition(const GroupRun *run, int partition)
{
    SoftBody *body = run->group->bodies[0];
    WIDE_KERNEL_FOR(run->simd, integrate_positions)(body, &run->forces, partition);
    WIDE_KERNEL_FOR(run->simd, grid_solve)(body, grid_plan(body)->bands[partition]);
}

static void solve_seams(const GroupRun *run, int first, int end)
{
    SoftBody *body = run->group->bodies[0];
    for (int partition = int_max(1, first); partition < end; partition++)
        WIDE_KERNEL_FOR(run->simd, grid_solve)(body, grid_plan(body)->seams[partition]);
}

static void update_velocities(const GroupRun *run, int partition)
{
    WIDE_KERNEL_FOR(run->simd, integrate_velocities)(run->group->bodies[0], partition);
}

static bool sum_air_axes(const SoftBody *body, AirBlock *air, SimdPath simd)
{
    if (body->shape.torn_count == 0)
        KERNEL_FOR(simd, grid_sum_air_axes)(body, air);
    return body->shape.torn_count == 0;
}

const Layout grid_layout = {
    .prepare = prepare,
    .tune = tune,
    .refinement = fabric_refinement,
    .solve_partition = solve_partition,
    .solve_seams = solve_seams,
    .update_velocities = update_velocities,
    .tear_across = tear_diagonals,
    .sum_air_axes = sum_air_axes,
};
