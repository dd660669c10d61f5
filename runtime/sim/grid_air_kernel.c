/* The normals of a grid with no tear, for the air. */
#include "core/lanes_shuffle.h"
#include "sim/grid.h"

LANES_INLINE void add_to_axes(AirBlock *air, bool turned, Lanes3 directions)
{
    air->axis = lanes3_add(air->axis, turned ? lanes3_previous(directions) : directions);
}

/* The cells whose first corners are in the block `here`. With `turned`, their right side is a lane along. */
LANES_INLINE void add_cells(const SoftBody *body, AirBlock *air, int here, bool turned, Lanes unit)
{
    const int width = grid_plan(body)->width, right = turned ? here + 1 - width : here + 1;
    const ParticleBlock *blocks = body->blocks;
    const Lanes3 corner = blocks[here].position, beside = blocks[right].position, far = blocks[right + width].position;
    const Lanes3 across = lanes3_scale(lanes3_sub(turned ? lanes3_next(beside) : beside, corner), unit);
    const Lanes3 diagonal = lanes3_scale(lanes3_sub(turned ? lanes3_next(far) : far, corner), unit);
    const Lanes3 down = lanes3_scale(lanes3_sub(blocks[here + width].position, corner), unit);
    const Lanes3 lower = lanes3_cross(down, diagonal), upper = lanes3_cross(diagonal, across);
    add_to_axes(&air[here], false, lanes3_add(lower, upper));
    add_to_axes(&air[here + width], false, lower);
    add_to_axes(&air[right], turned, upper);
    add_to_axes(&air[right + width], turned, lanes3_add(lower, upper));
}

/* Eight cells at a time, in units of the spacing. A lane that has no cell is scaled to nothing. */
void KERNEL(grid_sum_air_axes)(const SoftBody *body, AirBlock *air)
{
    const int width = grid_plan(body)->width;
    const Lanes first_columns = (Lanes){0, 1, 2, 3, 4, 5, 6, 7} * (float)width;
    const Lanes unit = lanes_splat((float)(1 / body->shape.spacing));
    for (int row = 0; row + 1 < body->shape.rows; row++)
        for (int i = 0; i < width; i++) {
            const LaneMask has_cell = lanes_less(first_columns, lanes_splat((float)(body->shape.columns - 1 - i)));
            if (i + 1 < width)
                add_cells(body, air, row * width + i, false, lanes_keep(has_cell, unit));
            else
                add_cells(body, air, row * width + i, true, lanes_keep(has_cell, unit));
        }
}
