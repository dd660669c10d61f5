/* The start and the end of a substep for the blocks of a partition, in a layout that keeps its particles in them. */
#pragma once

#include "sim/substep.h"

/* Applies the forces, and moves the particles on at their velocities. */
WIDE_KERNEL_DECLARE(void, integrate_positions, (SoftBody * body, const Forces *forces, int partition));

/* Applies the tethers, and adds all the substep's corrections to the velocities. */
WIDE_KERNEL_DECLARE(void, integrate_velocities, (SoftBody * body, int partition));
