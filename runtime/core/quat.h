/* Rotations, as unit quaternions in the order x, y, z, w. */
#pragma once

#include "core/vec3.h"

typedef struct Quat {
    double x, y, z, w;
} Quat;

#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})

static inline Quat quat_from_float4(Float4 q)
{
    return (Quat){q.x, q.y, q.z, q.w};
}

static inline Float4 float4_from_quat(Quat q)
{
    return (Float4){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}

static inline double quat_dot(Quat a, Quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline Quat quat_scale(Quat q, double factor)
{
    return (Quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

/* The inverse of a unit quaternion. */
static inline Quat quat_conjugate(Quat q)
{
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

/* `b` first, then `a`. */
static inline Quat quat_mul(Quat a, Quat b)
{
    return (Quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v)
{
    const Vec3 axis = {q.x, q.y, q.z};
    const Vec3 twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(axis, twice));
}

/* The identity where `q` has no length. One that is of unit length but for rounding is returned as it is. */
Quat quat_normalize(Quat q);

/* The axis may have any length; one of none gives the identity. */
Quat quat_axis_angle(Vec3 axis, double angle);

/* Turns about fixed axes, in the order that three of the letters x, y and z give. */
Quat quat_euler(Vec3 angles, const char order[3]);

/* The shortest turn from one direction to another. Opposite ones give half a turn about some perpendicular. */
Quat quat_between(Vec3 from, Vec3 to);

/* The rotation that takes X, Y and Z to a right-handed orthonormal basis. */
Quat quat_from_basis(Vec3 x, Vec3 y, Vec3 z);

/* Both take the shorter way. */
Quat quat_slerp(Quat a, Quat b, double t);
Quat quat_nlerp(Quat a, Quat b, double t);

/* The angle of the turn from `a` to `b`, from 0 to pi. */
double quat_angle_between(Quat a, Quat b);

/* To and from a rotation vector: the axis times the angle, the shorter way. */
Vec3 quat_log(Quat q);
Quat quat_exp(Vec3 rotation);
