#include "core/quat.h"

#include <float.h>

static Vec3 vector_part(Quat q)
{
    return (Vec3){q.x, q.y, q.z};
}

static Quat from_parts(Vec3 vector, double w)
{
    return (Quat){vector.x, vector.y, vector.z, w};
}

static Quat weighted_sum(Quat a, double a_weight, Quat b, double b_weight)
{
    return from_parts(vec3_add_scaled(vec3_scale(vector_part(a), a_weight), vector_part(b), b_weight),
                      a.w * a_weight + b.w * b_weight);
}

Quat quat_normalize(Quat q)
{
    const double square = quat_dot(q, q);
    if (fabs(square - 1) <= 4 * DBL_EPSILON)
        return q;
    return square > 0 ? quat_scale(q, 1 / sqrt(square)) : QUAT_IDENTITY;
}

Quat quat_axis_angle(Vec3 axis, double angle)
{
    if (vec3_length(axis) == 0)
        return QUAT_IDENTITY;
    return from_parts(vec3_scale(vec3_normalize(axis), scalar_sin(angle / 2)), scalar_cos(angle / 2));
}

Quat quat_euler(Vec3 angles, const char order[3])
{
    Quat rotation = QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        const Vec3 axis = {order[i] == 'x', order[i] == 'y', order[i] == 'z'};
        rotation = quat_mul(quat_axis_angle(axis, vec3_dot(axis, angles)), rotation);
    }
    return rotation;
}

Quat quat_between(Vec3 from, Vec3 to)
{
    if (vec3_length(from) == 0 || vec3_length(to) == 0)
        return QUAT_IDENTITY;
    from = vec3_normalize(from);
    to = vec3_normalize(to);
    /* Through the halfway vector, since 1 + cos loses its digits where the two are nearly opposite. */
    const Vec3 sum = vec3_add(from, to);
    const double opposite_below = 1e-12;
    if (vec3_length(sum) < opposite_below)
        return from_parts(vec3_perpendicular(from), 0);
    return quat_normalize(from_parts(vec3_cross(from, sum), vec3_dot(sum, sum) / 2));
}

/* Shepperd's method: start from the largest component, which cannot be near zero. */
Quat quat_from_basis(Vec3 x, Vec3 y, Vec3 z)
{
    const double trace = x.x + y.y + z.z;
    Quat q;
    if (trace > 0)
        q = (Quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace};
    else if (x.x >= y.y && x.x >= z.z)
        q = (Quat){1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y};
    else if (y.y >= z.z)
        q = (Quat){y.x + x.y, 1 + y.y - x.x - z.z, z.y + y.z, z.x - x.z};
    else
        q = (Quat){z.x + x.z, z.y + y.z, 1 + z.z - x.x - y.y, x.y - y.x};
    return quat_normalize(q);
}

/* The angle between two unit 4-vectors, from their chords: exact where an arc cosine would not be. */
static double arc(Quat a, Quat b)
{
    const Quat difference = weighted_sum(a, 1, b, -1), sum = weighted_sum(a, 1, b, 1);
    return 2 * scalar_atan2(sqrt(quat_dot(difference, difference)), sqrt(quat_dot(sum, sum)));
}

static Quat nearer_sign(Quat q, Quat reference)
{
    return quat_dot(q, reference) < 0 ? quat_scale(q, -1) : q;
}

Quat quat_slerp(Quat a, Quat b, double t)
{
    b = nearer_sign(b, a);
    const double angle = t == 1 ? 0 : arc(a, b), straight_below = 1e-8;
    if (angle < straight_below)
        return quat_nlerp(a, b, t);
    const double sine = scalar_sin(angle);
    return quat_normalize(weighted_sum(a, scalar_sin((1 - t) * angle) / sine, b, scalar_sin(t * angle) / sine));
}

Quat quat_nlerp(Quat a, Quat b, double t)
{
    return quat_normalize(weighted_sum(a, 1 - t, nearer_sign(b, a), t));
}

double quat_angle_between(Quat a, Quat b)
{
    return 2 * arc(a, nearer_sign(b, a));
}

Vec3 quat_log(Quat q)
{
    q = nearer_sign(q, QUAT_IDENTITY);
    const double sine = vec3_length(vector_part(q));
    return vec3_scale(vector_part(q), sine > 0 ? 2 * scalar_atan2(sine, q.w) / sine : 0);
}

Quat quat_exp(Vec3 rotation)
{
    return quat_axis_angle(rotation, vec3_length(rotation));
}
