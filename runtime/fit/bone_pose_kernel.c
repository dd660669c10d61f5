/* A bone's best rigid transform while the others stay: weighted absolute orientation, by Horn's quaternion method
 * ("Closed-form solution of absolute orientation using unit quaternions", 1987). A bone that is near its best
 * rotation takes one step of Newton's method on the same quotient instead, at a fifth of the cost. */
#include "fit/bone_solver.h"

/* Horn's matrix is raised to the power of 2 to this. Fewer leave the twist of a narrow bone to later sweeps. */
enum { SQUARINGS = 10 };

static const float tiny = 1e-18F;
static const float shortest_square = 1e-6F; /* of a projected quaternion that still has a direction */
static const float most_emphasis = 30;
static const float damping = 1e-3F; /* of Newton's step: it holds a twist that the points leave open */

static void square(Lanes matrix[4][4])
{
    Lanes product[4][4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
#pragma GCC unroll 4
        for (int j = i; j < 4; j++)
            product[i][j] = (matrix[i][0] * matrix[j][0] + matrix[i][1] * matrix[j][1]) +
                            (matrix[i][2] * matrix[j][2] + matrix[i][3] * matrix[j][3]);
    const Lanes scale = 1 / (product[0][0] + product[1][1] + product[2][2] + product[3][3]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
#pragma GCC unroll 4
        for (int j = i; j < 4; j++)
            matrix[i][j] = matrix[j][i] = product[i][j] * scale;
}

/* Projects the rotation onto the dominant eigenvector, so that what the points leave open, such as the twist about a
 * line of them, stays as it was. `covariance` has a row for each axis of the rest shape. */
static void turn_to_fit(Lanes rotation[4], const Lanes3 covariance[3])
{
    const Lanes3 x = covariance[0], y = covariance[1], z = covariance[2];
    const Lanes shift = lanes_sqrt(3 * (lanes3_dot(x, x) + lanes3_dot(y, y) + lanes3_dot(z, z))) + tiny;
    Lanes matrix[4][4] = {{shift + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                          {x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                          {z.x + x.z, y.z + z.y, shift - x.x - y.y + z.z, x.y - y.x},
                          {y.z - z.y, z.x - x.z, x.y - y.x, shift + x.x + y.y + z.z}};
    for (int i = 0; i < SQUARINGS; i++)
        square(matrix);
    Lanes turned[4], length = {0};
    for (int i = 0; i < 4; i++) {
        turned[i] = (matrix[i][0] * rotation[0] + matrix[i][1] * rotation[1]) +
                    (matrix[i][2] * rotation[2] + matrix[i][3] * rotation[3]);
        length += turned[i] * turned[i];
    }
    /* Half a turn away, the projection is nothing; then any long column is the eigenvector. */
    for (int column = 0; column < 4; column++) {
        const LaneMask is_lost = lanes_less(length, lanes_splat(shortest_square));
        length = (Lanes){0};
        for (int i = 0; i < 4; i++) {
            turned[i] = lanes_select(is_lost, matrix[i][column], turned[i]);
            length += turned[i] * turned[i];
        }
    }
    for (int i = 0; i < 4; i++)
        rotation[i] = turned[i] / lanes_sqrt(length);
}

/* Fails, and changes nothing, unless the Hessian is definite in every lane. Where it is, the step always gains. */
static bool step_toward_fit(BoneLanes *bone, const Lanes3 covariance[3])
{
    const Lanes3 *axes = bone->axes, a = covariance[0], b = covariance[1], c = covariance[2];
    const Lanes3 x =
        lanes3_add(lanes3_add(lanes3_scale(a, axes[0].x), lanes3_scale(b, axes[1].x)), lanes3_scale(c, axes[2].x));
    const Lanes3 y =
        lanes3_add(lanes3_add(lanes3_scale(a, axes[0].y), lanes3_scale(b, axes[1].y)), lanes3_scale(c, axes[2].y));
    const Lanes3 z =
        lanes3_add(lanes3_add(lanes3_scale(a, axes[0].z), lanes3_scale(b, axes[1].z)), lanes3_scale(c, axes[2].z));
    const Lanes trace = x.x + y.y + z.z, unit = 1 / (lanes_abs(trace) + tiny), half = -0.5F * unit;
    const Lanes3 slope = lanes3_scale((Lanes3){y.z - z.y, z.x - x.z, x.y - y.x}, unit);
    const Lanes xy = (x.y + y.x) * half, yz = (y.z + z.y) * half, zx = (z.x + x.z) * half;
    const Lanes3 hessian[3] = {{(y.y + z.z) * unit + damping, xy, zx},
                               {xy, (z.z + x.x) * unit + damping, yz},
                               {zx, yz, (x.x + y.y) * unit + damping}};
    const Lanes3 adjugate[3] = {lanes3_cross(hessian[1], hessian[2]), lanes3_cross(hessian[2], hessian[0]),
                                lanes3_cross(hessian[0], hessian[1])};
    const Lanes w = 2 * lanes3_dot(hessian[0], adjugate[0]), least = lanes_splat(damping * damping);
    if (lanes_bits(lanes_less(least, hessian[0].x) & lanes_less(least, adjugate[2].z) & lanes_less(least, w)) !=
        (1U << LANE_COUNT) - 1)
        return false;
    const Lanes3 turn = {lanes3_dot(adjugate[0], slope), lanes3_dot(adjugate[1], slope),
                         lanes3_dot(adjugate[2], slope)};
    Lanes *rotation = bone->rotation;
    const Lanes3 old = {rotation[0], rotation[1], rotation[2]};
    const Lanes3 vector =
        lanes3_add(lanes3_add(lanes3_scale(old, w), lanes3_scale(turn, rotation[3])), lanes3_cross(turn, old));
    const Lanes scalar = w * rotation[3] - lanes3_dot(turn, old);
    const Lanes scale = 1 / lanes_sqrt(lanes3_dot(vector, vector) + scalar * scalar);
    rotation[0] = vector.x * scale;
    rotation[1] = vector.y * scale;
    rotation[2] = vector.z * scale;
    rotation[3] = scalar * scale;
    return true;
}

static void set_axes(BoneLanes *bone)
{
    const Lanes x = bone->rotation[0], y = bone->rotation[1], z = bone->rotation[2], w = bone->rotation[3];
    bone->axes[0] = (Lanes3){1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)};
    bone->axes[1] = (Lanes3){2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)};
    bone->axes[2] = (Lanes3){2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)};
}

LANES_INLINE void fit_bone(const BoneSolver *solver, const PointLanes *points, int index, bool alone, BoneLanes *bone)
{
    const Float3 centre = solver->centres[index];
    Lanes mass = {0};
    Lanes3 from = {0}, to = {0}, covariance[3] = {0};
    for (int i = solver->first_members[index]; i < solver->first_members[index + 1]; i++) {
        const BoneMember member = solver->members[i];
        const PointLanes *point = &points[member.vertex];
        const Float3 rest = solver->rest[member.vertex];
        const Lanes weight = lanes_splat(member.weight), share = point->emphasis * weight;
        const Lanes3 wanted = alone ? lanes3_scale(point->target, weight)
                                    : lanes3_sub(lanes3_scale(bone_lanes_point(bone, rest), weight), point->residual);
        const Lanes3 pull = lanes3_scale(wanted, share);
        const Lanes3 arm = lanes3_splat(rest.x - centre.x, rest.y - centre.y, rest.z - centre.z);
        mass += share * weight;
        from = lanes3_add(from, lanes3_scale(arm, share * weight));
        to = lanes3_add(to, pull);
        covariance[0] = lanes3_add(covariance[0], lanes3_scale(pull, arm.x));
        covariance[1] = lanes3_add(covariance[1], lanes3_scale(pull, arm.y));
        covariance[2] = lanes3_add(covariance[2], lanes3_scale(pull, arm.z));
    }
    from = lanes3_scale(from, 1 / mass);
    to = lanes3_scale(to, 1 / mass);
    const Lanes mean[3] = {from.x, from.y, from.z};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        covariance[axis] = lanes3_sub(lanes3_scale(covariance[axis], 1 / mass), lanes3_scale(to, mean[axis]));
    if (alone || !step_toward_fit(bone, covariance))
        turn_to_fit(bone->rotation, covariance);
    set_axes(bone);
    bone->origin = to;
    const float middle[3] = {centre.x, centre.y, centre.z};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        bone->origin = lanes3_sub(bone->origin, lanes3_scale(bone->axes[axis], mean[axis] + middle[axis]));
}

/* Adds a bone's part of the skinned points to the residuals. */
static void add_bone(const BoneSolver *solver, PointLanes *points, int index, const BoneLanes *restrict bone)
{
    for (int i = solver->first_members[index]; i < solver->first_members[index + 1]; i++) {
        const BoneMember member = solver->members[i];
        const Lanes3 moved = bone_lanes_point(bone, solver->rest[member.vertex]);
        Lanes3 *residual = &points[member.vertex].residual;
        *residual = lanes3_add(*residual, lanes3_scale(moved, lanes_splat(member.weight)));
    }
}

static void improve_bone(const BoneSolver *solver, PointLanes *points, int index, BoneLanes *bone)
{
    BoneLanes change = *bone;
    fit_bone(solver, points, index, false, bone);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        change.axes[axis] = lanes3_sub(bone->axes[axis], change.axes[axis]);
    change.origin = lanes3_sub(bone->origin, change.origin);
    add_bone(solver, points, index, &change);
}

/* Iteratively reweighted least squares, which adds a fourth power of the error. Half steps keep it from swinging. */
static float emphasise_outliers(const BoneSolver *solver, PointLanes *points)
{
    Lanes sum = {0};
    for (PointLanes *point = points; point < points + solver->vertex_count; point++) {
        const Lanes error = lanes3_dot(point->residual, point->residual);
        const Lanes wanted = lanes_min(1 + error / solver->outlier_square, lanes_splat(most_emphasis));
        point->emphasis = 0.5F * (point->emphasis + wanted);
        sum += error;
    }
    return lanes_sum(sum);
}

void KERNEL(bone_solver_pose)(const BoneSolver *solver, int block, int sweeps, bool afresh)
{
    PointLanes *points = solver->points + (size_t)block * (size_t)solver->vertex_count;
    BoneLanes *bones = solver->bones + (size_t)block * (size_t)solver->bone_capacity;
    const int *first = solver->first_members;
    for (int i = 0; i < solver->vertex_count; i++)
        points[i].residual = lanes3_scale(points[i].target, lanes_splat(-1));
    for (int i = 0; i < solver->bone_count; i++) {
        if (afresh && first[i] < first[i + 1])
            fit_bone(solver, points, i, true, &bones[i]);
        add_bone(solver, points, i, &bones[i]);
    }
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int i = 0; i < solver->bone_count; i++)
            if (first[i] < first[i + 1])
                improve_bone(solver, points, i, &bones[i]);
    solver->block_errors[block] = emphasise_outliers(solver, points);
}
