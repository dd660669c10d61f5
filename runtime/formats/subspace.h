/* Dense linear algebra on a few long vectors, which lie one after another. */
#pragma once

#include "core/cpu.h"

/* Makes them orthonormal, in order. One that adds nothing to those before it becomes zero. */
KERNEL_DECLARE(void, subspace_orthonormalize, (double *vectors, int count, int length));

/* Diagonalises a symmetric matrix in place, and orders its diagonal from the largest down. The vectors are mixed and
 * ordered as its rows are, so that the identity's would become the eigenvectors. */
KERNEL_DECLARE(void, subspace_diagonalize, (double *matrix, double *vectors, int count, int length));

KERNEL_DECLARE(double, subspace_dot, (const double *a, const double *b, int length));
