/* The order of a grid's links, as lists, so that a kernel's loops are long even where rows are short. */
#include "sim/grid.h"

/* A band has 14 colours and its seam 6. Each has a pass of plain links, and one of those that turn. */
enum { MOST_PASSES = 2 * (14 + 6) };

/* The column and the row of each end, from the cell. */
static const struct {
    int column, row;
} link_ends[GRID_LINK_KINDS][3] = {
    [GRID_RIGHT] = {{0, 0}, {1, 0}},
    [GRID_DOWN] = {{0, 0}, {0, 1}},
    [GRID_FALLING] = {{0, 0}, {1, 1}},
    [GRID_RISING] = {{0, 1}, {1, 0}},
    [GRID_BEND_ACROSS] = {{0, 0}, {1, 0}, {2, 0}},
    [GRID_BEND_DOWN] = {{0, 0}, {0, 1}, {0, 2}},
};

/* Where the next of each goes. */
typedef struct Lister {
    GridPass *pass;
    int32_t *place;
    int width;
} Lister;

/* From `first` up to `end`, `stride` apart. */
typedef struct Steps {
    int first, end, stride;
} Steps;

static int turned_ends(GridLink link, int column, int width)
{
    return (column + link_ends[link][1].column >= width) + (column + link_ends[link][2].column >= width);
}

/* Of the links that start in some columns of some rows. Their places are counted from the first of those columns. */
static void list_pass(Lister *lister, GridLink link, Steps rows, Steps columns)
{
    const int width = lister->width;
    GridPass pass = {.link = link,
                     .turned_count = turned_ends(link, columns.first, width),
                     .places = lister->place,
                     .cell = columns.first};
    for (int i = 0; i < 3; i++)
        pass.ends[i] = link_ends[link][i].row * width + (columns.first + link_ends[link][i].column) % width;
    for (int row = rows.first; row < rows.end; row += rows.stride)
        for (int column = columns.first; column < columns.end; column += columns.stride)
            lister->place[pass.count++] = row * width + column - columns.first;
    lister->place += pass.count;
    if (pass.count > 0)
        *lister->pass++ = pass;
}

/* A link that turns comes last, since it may share a block with the first of its row. */
static void list_color(Lister *lister, GridLink link, Steps rows, int first_column, int stride)
{
    int turning = first_column;
    while (turning < lister->width && turned_ends(link, turning, lister->width) == 0)
        turning += stride;
    list_pass(lister, link, rows, (Steps){first_column, turning, stride});
    list_pass(lister, link, rows, (Steps){turning, lister->width, stride});
}

/* Joins each of the rows to the one below. */
static void list_between_rows(Lister *lister, Steps rows)
{
    list_color(lister, GRID_DOWN, rows, 0, 1);
    list_color(lister, GRID_FALLING, rows, 0, 1);
    list_color(lister, GRID_RISING, rows, 0, 1);
}

/* The bends that start on the rows from `first` up to `end`. */
static void list_bends_down(Lister *lister, int first, int end)
{
    for (int start = 0; start < 3; start++)
        list_color(lister, GRID_BEND_DOWN, (Steps){first + start, end, 3}, 0, 1);
}

static GridPasses list_band(Lister *lister, int first, int end)
{
    const GridPass *passes = lister->pass;
    for (int start = 0; start < 3; start++)
        list_color(lister, GRID_BEND_ACROSS, (Steps){first, end, 1}, start, 3);
    list_bends_down(lister, first, end - 2);
    for (int start = 0; start < 2; start++)
        list_color(lister, GRID_RIGHT, (Steps){first, end, 1}, start, 2);
    for (int start = 0; start < 2; start++)
        list_between_rows(lister, (Steps){first + start, end - 1, 2});
    return (GridPasses){passes, lister->pass};
}

static GridPasses list_seam(Lister *lister, int row, int row_count)
{
    const GridPass *passes = lister->pass;
    list_bends_down(lister, row - 2, int_min(row, row_count - 2));
    list_between_rows(lister, (Steps){row - 1, row, 1});
    return (GridPasses){passes, lister->pass};
}

bool grid_plan_passes(SoftBody *body, GridPlan *grid, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    const int count = plan->partition_count, rows = body->shape.rows;
    Lister lister = {.width = grid->width};
    if (!(grid->bands = PLAN_NEW(plan, GridPasses, count, error)) ||
        !(grid->seams = PLAN_NEW(plan, GridPasses, count, error)) ||
        !(lister.pass = PLAN_NEW(plan, GridPass, (size_t)count * MOST_PASSES, error)) ||
        !(lister.place = PLAN_NEW(plan, int32_t, (size_t)body->shape.block_count * GRID_LINK_KINDS, error)))
        return false;
    for (int i = 0, row = 0; i < count; i++, row += grid->band_rows) {
        grid->bands[i] = list_band(&lister, row, int_min(row + grid->band_rows, rows));
        if (i > 0)
            grid->seams[i] = list_seam(&lister, row, rows);
    }
    return true;
}
