/* Dense linear algebra on a few long vectors, which lie one after another. */
#pragma once

/* Makes them orthonormal, in order. One that adds nothing to those before it becomes zero. */
void subspace_orthonormalize(double *vectors, int count, int length);

/* Diagonalises a symmetric matrix in place, and orders its diagonal from the largest down. The vectors are mixed and
 * ordered as its rows are, so that the identity's would become the eigenvectors. */
void subspace_diagonalize(double *matrix, double *vectors, int count, int length);

double subspace_dot(const double *a, const double *b, int length);
