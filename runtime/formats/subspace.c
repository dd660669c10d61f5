/* Modified Gram-Schmidt, and Jacobi's eigenvalue method (Golub and Van Loan, "Matrix Computations"). */
#include "formats/subspace.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_SWEEPS = 12 };

static const double least_remainder = 1e-10; /* of a vector's length, once the earlier ones are taken out */
static const double least_coupling = 1e-2;   /* of two rows, as a share of the geometric mean of their diagonal cells */

double subspace_dot(const double *a, const double *b, int length)
{
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= length; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < length; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void take_out(double *restrict vector, const double *restrict unit, int length)
{
    const double share = subspace_dot(vector, unit, length);
#pragma omp simd
    for (int i = 0; i < length; i++)
        vector[i] -= share * unit[i];
}

void subspace_orthonormalize(double *vectors, int count, int length)
{
    for (int k = 0; k < count; k++) {
        double *vector = vectors + (size_t)k * (size_t)length;
        const double before = sqrt(subspace_dot(vector, vector, length));
        for (int earlier = 0; earlier < k; earlier++)
            take_out(vector, vectors + (size_t)earlier * (size_t)length, length);
        const double after = sqrt(subspace_dot(vector, vector, length));
        const double scale = after > least_remainder * before ? 1 / after : 0;
        for (int i = 0; i < length; i++)
            vector[i] *= scale;
    }
}

static void turn(double *restrict a, double *restrict b, size_t length, size_t step, double cosine, double sine)
{
#pragma omp simd
    for (size_t i = 0; i < length * step; i += step) {
        const double first = a[i], second = b[i];
        a[i] = cosine * first - sine * second;
        b[i] = sine * first + cosine * second;
    }
}

/* Clears the cell at (p, q), leaving the larger of the two eigenvalues at p. False where there was nothing to do. */
static bool rotate(double *matrix, double *vectors, size_t count, size_t length, size_t p, size_t q)
{
    const double a = matrix[p * count + p], b = matrix[q * count + q], cell = matrix[p * count + q];
    const bool coupled = fabs(cell) > least_coupling * sqrt(fabs(a * b));
    if (!coupled && a >= b)
        return false;
    const double ratio = coupled ? (b - a) / (2 * cell) : 0;
    const double tangent = coupled ? copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio)) : 0;
    const double near = 1 / sqrt(1 + tangent * tangent), far = tangent * near;
    const double cosine = a >= b ? near : -far, sine = a >= b ? far : near;
    turn(matrix + p * count, matrix + q * count, count, 1, cosine, sine);
    turn(matrix + p, matrix + q, count, count, cosine, sine);
    turn(vectors + p * length, vectors + q * length, length, 1, cosine, sine);
    return true;
}

void subspace_diagonalize(double *matrix, double *vectors, int count, int length)
{
    bool changed = true;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        for (size_t p = 0; p < (size_t)count; p++)
            for (size_t q = p + 1; q < (size_t)count; q++)
                changed |= rotate(matrix, vectors, (size_t)count, (size_t)length, p, q);
    }
}
