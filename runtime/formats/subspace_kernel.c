/* Modified Gram-Schmidt, and Jacobi's eigenvalue method (Golub and Van Loan, "Matrix Computations"). */
#include "formats/subspace.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_SWEEPS = 12 };

static const double least_remainder = 1e-10; /* of a vector's length, once the earlier ones are taken out */
static const double least_coupling = 1e-2;   /* of two rows, as a share of the geometric mean of their diagonal cells */

typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Eight sums at once, so that no addition waits for the one before. */
double KERNEL(subspace_dot)(const double *a, const double *b, int length)
{
    Pair sums[4] = {0};
    int i = 0;
    for (; i + 8 <= length; i += 8)
#pragma GCC unroll 4
        for (int pair = 0; pair < 4; pair++)
            sums[pair] += ((const Pair *)(a + i))[pair] * ((const Pair *)(b + i))[pair];
    const Pair total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double sum = total[0] + total[1];
    for (; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static void take_out(double *restrict vector, const double *restrict unit, int length)
{
    const double share = KERNEL(subspace_dot)(vector, unit, length);
#pragma omp simd
    for (int i = 0; i < length; i++)
        vector[i] -= share * unit[i];
}

void KERNEL(subspace_orthonormalize)(double *vectors, int count, int length)
{
    for (int k = 0; k < count; k++) {
        double *vector = vectors + (size_t)k * (size_t)length;
        const double before = sqrt(KERNEL(subspace_dot)(vector, vector, length));
        for (int earlier = 0; earlier < k; earlier++)
            take_out(vector, vectors + (size_t)earlier * (size_t)length, length);
        const double after = sqrt(KERNEL(subspace_dot)(vector, vector, length));
        const double scale = after > least_remainder * before ? 1 / after : 0;
        for (int i = 0; i < length; i++)
            vector[i] *= scale;
    }
}

static void turn(double *restrict a, double *restrict b, size_t length, double cosine, double sine)
{
#pragma omp simd
    for (size_t i = 0; i < length; i++) {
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
    double *row_p = matrix + p * count, *row_q = matrix + q * count;
    turn(row_p, row_q, count, cosine, sine);
    turn(row_p + p, row_p + q, 1, cosine, sine);
    turn(row_q + p, row_q + q, 1, cosine, sine);
    for (size_t i = 0; i < count; i++) { /* the rest of the two columns, by symmetry */
        matrix[i * count + p] = row_p[i];
        matrix[i * count + q] = row_q[i];
    }
    turn(vectors + p * length, vectors + q * length, length, cosine, sine);
    return true;
}

void KERNEL(subspace_diagonalize)(double *matrix, double *vectors, int count, int length)
{
    bool changed = true;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        for (size_t p = 0; p < (size_t)count; p++)
            for (size_t q = p + 1; q < (size_t)count; q++)
                changed |= rotate(matrix, vectors, (size_t)count, (size_t)length, p, q);
    }
}
