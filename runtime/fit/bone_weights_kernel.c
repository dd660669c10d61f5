/* A vertex's best convex weights on a few bones. Since the weights w sum to 1, its error is w'Gw, where G is the Gram
 * matrix of the errors that each bone would leave alone. Bones are exchanged one at a time while that falls. */
#include "fit/bone_solver.h"

#include <float.h>

/* The vertex's own bones, and then the nearest. The cost goes by the square of this. */
enum { CANDIDATES = 10 };

static const double ridge = 1e-6;        /* of the diagonal: above the rounding of its sums */
static const double least_weight = 1e-3; /* smaller ones are dropped */

typedef struct Candidates {
    int count, bones[CANDIDATES];
    double gram[CANDIDATES][CANDIDATES];
} Candidates;

typedef struct Blend {
    int count, picks[FIT_INFLUENCES]; /* among the candidates */
    double weights[FIT_INFLUENCES], error;
} Blend;

/* Appends the nearest bones that are not there yet. */
static void add_nearest(const BoneSolver *solver, Float3 rest, Candidates *candidates)
{
    const int own = candidates->count;
    float distances[CANDIDATES] = {0};
    for (int bone = 0; bone < solver->bone_count; bone++) {
        const Float3 centre = solver->centres[bone];
        const float x = centre.x - rest.x, y = centre.y - rest.y, z = centre.z - rest.z;
        const float distance = x * x + y * y + z * z;
        bool is_wanted = candidates->count < CANDIDATES || distance < distances[CANDIDATES - 1];
        for (int i = 0; is_wanted && i < own; i++)
            is_wanted = candidates->bones[i] != bone;
        if (!is_wanted)
            continue;
        int at = candidates->count < CANDIDATES ? candidates->count++ : CANDIDATES - 1;
        for (; at > own && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            candidates->bones[at] = candidates->bones[at - 1];
        }
        distances[at] = distance;
        candidates->bones[at] = bone;
    }
}

/* `count` is a constant wherever that can be, so that the loops unroll. */
LANES_INLINE void sum_products(const BoneSolver *solver, int vertex, const int *candidates, int count,
                               Lanes *restrict sums)
{
    const Float3 rest = solver->rest[vertex];
    for (size_t block = 0; block < (size_t)solver->block_count; block += (size_t)solver->block_stride) {
        const PointLanes *point = &solver->points[block * (size_t)solver->vertex_count + (size_t)vertex];
        const BoneLanes *bones = solver->bones + block * (size_t)solver->bone_capacity;
        Lanes3 errors[CANDIDATES];
        Lanes *sum = sums;
#pragma GCC unroll 10
        for (int i = 0; i < count; i++) {
            errors[i] = lanes3_sub(bone_lanes_point(&bones[candidates[i]], rest), point->target);
            const Lanes3 emphasised = lanes3_scale(errors[i], point->emphasis);
#pragma GCC unroll 10
            for (int j = 0; j <= i; j++)
                *sum++ += lanes3_dot(emphasised, errors[j]);
        }
    }
}

static void fill_gram(const BoneSolver *solver, int vertex, Candidates *candidates)
{
    Lanes sums[CANDIDATES * (CANDIDATES + 1) / 2] = {0};
    if (candidates->count == CANDIDATES)
        sum_products(solver, vertex, candidates->bones, CANDIDATES, sums);
    else
        sum_products(solver, vertex, candidates->bones, candidates->count, sums);
    const Lanes *sum = sums;
    for (int i = 0; i < candidates->count; i++) {
        for (int j = 0; j <= i; j++)
            candidates->gram[i][j] = candidates->gram[j][i] = lanes_sum(*sum++);
        candidates->gram[i][i] = candidates->gram[i][i] * (1 + ridge) + FLT_MIN;
    }
}

/* The best weights of any sign are the solution of Gw = 1, scaled to sum to 1. False where G is singular. */
LANES_INLINE bool solve_affine_of(const Candidates *candidates, int count, Blend *blend)
{
    double rows[FIT_INFLUENCES][FIT_INFLUENCES], weights[FIT_INFLUENCES], inverses[FIT_INFLUENCES], sum = 0;
    bool is_definite = true;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        weights[i] = 1;
#pragma GCC unroll 4
        for (int j = i; j < count; j++)
            rows[i][j] = candidates->gram[blend->picks[i]][blend->picks[j]];
    }
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        is_definite &= rows[i][i] > 0;
        inverses[i] = 1 / rows[i][i];
#pragma GCC unroll 4
        for (int j = i + 1; j < count; j++) {
            const double factor = rows[i][j] * inverses[i];
#pragma GCC unroll 4
            for (int k = j; k < count; k++)
                rows[j][k] -= factor * rows[i][k];
            weights[j] -= factor * weights[i];
        }
    }
#pragma GCC unroll 4
    for (int i = count - 1; i >= 0; i--) {
#pragma GCC unroll 4
        for (int j = i + 1; j < count; j++)
            weights[i] -= rows[i][j] * weights[j];
        weights[i] *= inverses[i];
        sum += weights[i];
    }
    blend->error = 1 / sum;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        blend->weights[i] = weights[i] * blend->error;
    return is_definite && sum > 0;
}

/* Each count is compiled for itself, so that its loops unroll. */
LANES_INLINE bool solve_affine(const Candidates *candidates, Blend *blend)
{
    _Static_assert(FIT_INFLUENCES == 4, "each count has its case");
    switch (blend->count) {
    case 4:
        return solve_affine_of(candidates, 4, blend);
    case 3:
        return solve_affine_of(candidates, 3, blend);
    case 2:
        return solve_affine_of(candidates, 2, blend);
    default:
        return solve_affine_of(candidates, 1, blend);
    }
}

/* Drops bones until all the weights are positive. Each drop adds to the error, so it gives up once that is `to_beat`.
 */
static bool solve_convex(const Candidates *candidates, Blend *blend, double to_beat)
{
    for (;;) {
        int lowest = blend->count - 1;
        const bool is_solved = solve_affine(candidates, blend);
        if (is_solved && blend->error >= to_beat)
            return false;
        for (int i = 0; is_solved && i < blend->count; i++)
            lowest = blend->weights[i] < blend->weights[lowest] ? i : lowest;
        if (blend->count <= 1 || (is_solved && blend->weights[lowest] >= least_weight))
            return is_solved;
        blend->picks[lowest] = blend->picks[--blend->count];
    }
}

static void try_candidate(const Candidates *candidates, Blend *best, int candidate)
{
    double slope = -best->error;
    for (int i = 0; i < best->count; i++)
        slope += best->weights[i] * candidates->gram[candidate][best->picks[i]];
    if (!(slope < 0))
        return;
    const Blend blend = *best;
    const bool has_room = blend.count < FIT_INFLUENCES;
    for (int slot = has_room ? blend.count : 0; slot < blend.count + has_room; slot++) {
        Blend trial = blend;
        trial.count += has_room;
        trial.picks[slot] = candidate;
        if (solve_convex(candidates, &trial, best->error))
            *best = trial;
    }
}

void KERNEL(bone_solver_weigh)(const BoneSolver *solver, int vertex)
{
    uint16_t *joints = solver->joints + (size_t)vertex * FIT_INFLUENCES;
    float *weights = solver->weights + (size_t)vertex * FIT_INFLUENCES;
    Candidates candidates = {0};
    Blend blend = {0};
    for (; blend.count < FIT_INFLUENCES && weights[blend.count] > 0; blend.count++) {
        blend.picks[blend.count] = blend.count;
        candidates.bones[candidates.count++] = joints[blend.count];
    }
    const int own = blend.count;
    add_nearest(solver, solver->rest[vertex], &candidates);
    fill_gram(solver, vertex, &candidates);
    solve_convex(&candidates, &blend, INFINITY);
    for (int i = own; i < candidates.count; i++)
        try_candidate(&candidates, &blend, i);
    for (int i = 0; i < FIT_INFLUENCES; i++) {
        joints[i] = i < blend.count ? (uint16_t)candidates.bones[blend.picks[i]] : 0;
        weights[i] = i < blend.count ? (float)blend.weights[i] : 0;
    }
    solver->vertex_errors[vertex] = (float)blend.error;
}
