/* Transforms: as translation, rotation and scale, and as column-major matrices. */
#pragma once

#include "core/quat.h"

/* Scales first, then rotates, then translates. */
typedef struct Trs {
    Vec3 translation;
    Quat rotation;
    Vec3 scale;
} Trs;

#define TRS_IDENTITY ((Trs){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

/* A Trs as a bake stores it: translation, rotation, scale. */
enum { TRS_FLOATS = 10 };
void trs_to_floats(Trs trs, float out[TRS_FLOATS]);
Trs trs_from_floats(const float floats[TRS_FLOATS]);

/* Linear in translation and scale, spherical in rotation. */
Trs trs_blend(Trs a, Trs b, double weight);

typedef struct Mat4 {
    double m[16]; /* m[4 * column + row] */
} Mat4;

#define MAT4_IDENTITY ((Mat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})

Mat4 mat4_compose(Trs trs);

/* A mirror shows as a negative X scale. An axis of zero scale gets whatever direction completes the others. Shear is
 * dropped; mat4_shear tells how much there is. */
Trs mat4_decompose(const Mat4 *matrix);

/* The largest cosine between two of the axes: 0 where a Trs holds the matrix exactly. */
double mat4_shear(const Mat4 *matrix);

/* `b` first, then `a`. */
Mat4 mat4_mul(const Mat4 *a, const Mat4 *b);

/* False, leaving `inverse` alone, where the matrix is singular. */
bool mat4_invert(const Mat4 *matrix, Mat4 *inverse);

/* Of the upper 3x3: negative for a mirror. */
double mat4_determinant(const Mat4 *matrix);

static inline Vec3 mat4_column(const Mat4 *matrix, int column)
{
    const int first = 4 * column;
    return (Vec3){matrix->m[first], matrix->m[first + 1], matrix->m[first + 2]};
}

static inline Vec3 mat4_direction(const Mat4 *matrix, Vec3 v)
{
    const Vec3 xy = vec3_add_scaled(vec3_scale(mat4_column(matrix, 0), v.x), mat4_column(matrix, 1), v.y);
    return vec3_add_scaled(xy, mat4_column(matrix, 2), v.z);
}

static inline Vec3 mat4_point(const Mat4 *matrix, Vec3 v)
{
    return vec3_add(mat4_direction(matrix, v), mat4_column(matrix, 3));
}
