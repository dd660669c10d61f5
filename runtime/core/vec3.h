/* Vectors. Single values are worked on in double precision; arrays of them are stored as floats. */
#pragma once

#include "core/scalar.h"

#include <stdbool.h>

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Float2 {
    float x, y;
} Float2;

typedef struct Float3 {
    float x, y, z;
} Float3;

typedef struct Float4 {
    float x, y, z, w;
} Float4;

static inline Vec3 vec3_from_float3(Float3 a)
{
    return (Vec3){a.x, a.y, a.z};
}

static inline Float3 float3_from_vec3(Vec3 a)
{
    return (Float3){(float)a.x, (float)a.y, (float)a.z};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_mul(Vec3 a, Vec3 b)
{
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline Vec3 vec3_scale(Vec3 a, double factor)
{
    return (Vec3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor */
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t)
{
    return vec3_add(vec3_scale(a, 1 - t), vec3_scale(b, t));
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b)
{
    return (Vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b)
{
    return (Vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(Vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(Vec3 a, Vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

/* The unit vector along `a`, or `fallback` where `a` has no length. */
static inline Vec3 vec3_normalize_or(Vec3 a, Vec3 fallback)
{
    const double length = vec3_length(a);
    return length > 0 ? (Vec3){a.x / length, a.y / length, a.z / length} : fallback;
}

static inline Vec3 vec3_normalize(Vec3 a)
{
    return vec3_normalize_or(a, (Vec3){0, 0, 0});
}

/* The part of `a` at right angles to a unit vector. */
static inline Vec3 vec3_reject(Vec3 a, Vec3 unit)
{
    return vec3_add_scaled(a, unit, -vec3_dot(a, unit));
}

/* Some unit vector at right angles to `a`. */
static inline Vec3 vec3_perpendicular(Vec3 a)
{
    const Vec3 across = fabs(a.x) > fabs(a.z) ? (Vec3){-a.y, a.x, 0} : (Vec3){0, -a.z, a.y};
    return vec3_normalize_or(across, (Vec3){1, 0, 0});
}

static inline bool vec3_is_finite(Vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}
