#include "core/mat4.h"

void trs_to_floats(Trs trs, float out[TRS_FLOATS])
{
    const Vec3 t = trs.translation, s = trs.scale;
    const Quat r = trs.rotation;
    const double numbers[TRS_FLOATS] = {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z};
    for (int i = 0; i < TRS_FLOATS; i++)
        out[i] = (float)numbers[i];
}

Trs trs_from_floats(const float floats[TRS_FLOATS])
{
    const float *f = floats;
    return (Trs){{f[0], f[1], f[2]}, {f[3], f[4], f[5], f[6]}, {f[7], f[8], f[9]}};
}

Trs trs_blend(Trs a, Trs b, double weight)
{
    return (Trs){vec3_lerp(a.translation, b.translation, weight), quat_slerp(a.rotation, b.rotation, weight),
                 vec3_lerp(a.scale, b.scale, weight)};
}

Mat4 mat4_compose(Trs trs)
{
    const Quat q = trs.rotation;
    const double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    const double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    const Vec3 x = vec3_scale((Vec3){1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)}, trs.scale.x);
    const Vec3 y = vec3_scale((Vec3){2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)}, trs.scale.y);
    const Vec3 z = vec3_scale((Vec3){2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}, trs.scale.z);
    const Vec3 t = trs.translation;
    return (Mat4){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
}

/* Makes three axes orthonormal and right-handed, trusting the longest most. */
static void complete_basis(Vec3 axes[3])
{
    int first = 0;
    for (int i = 1; i < 3; i++)
        if (vec3_length(axes[i]) > vec3_length(axes[first]))
            first = i;
    const int second = (first + 1) % 3, third = (first + 2) % 3;
    const double flat_below = 1e-9;
    axes[first] = vec3_normalize_or(axes[first], (Vec3){1, 0, 0});
    Vec3 across = vec3_reject(vec3_normalize(axes[second]), axes[first]);
    if (vec3_length(across) < flat_below)
        across = vec3_cross(vec3_normalize(axes[third]), axes[first]);
    if (vec3_length(across) < flat_below)
        across = vec3_reject((Vec3){second == 0, second == 1, second == 2}, axes[first]);
    axes[second] = vec3_length(across) < flat_below ? vec3_perpendicular(axes[first]) : vec3_normalize(across);
    axes[third] = vec3_cross(axes[first], axes[second]);
}

Trs mat4_decompose(const Mat4 *matrix)
{
    Vec3 axes[] = {mat4_column(matrix, 0), mat4_column(matrix, 1), mat4_column(matrix, 2)};
    Vec3 scale = {vec3_length(axes[0]), vec3_length(axes[1]), vec3_length(axes[2])};
    if (mat4_determinant(matrix) < 0) {
        scale.x = -scale.x;
        axes[0] = vec3_scale(axes[0], -1);
    }
    complete_basis(axes);
    return (Trs){mat4_column(matrix, 3), quat_from_basis(axes[0], axes[1], axes[2]), scale};
}

double mat4_shear(const Mat4 *matrix)
{
    double shear = 0;
    for (int i = 0; i < 3; i++) {
        const Vec3 a = vec3_normalize(mat4_column(matrix, i)), b = vec3_normalize(mat4_column(matrix, (i + 1) % 3));
        shear = fmax(shear, fabs(vec3_dot(a, b)));
    }
    return shear;
}

Mat4 mat4_mul(const Mat4 *a, const Mat4 *b)
{
    Mat4 product;
    for (int first = 0; first < 16; first += 4)
        for (int row = 0; row < 4; row++)
            product.m[first + row] = a->m[row] * b->m[first] + a->m[4 + row] * b->m[first + 1] +
                                     a->m[8 + row] * b->m[first + 2] + a->m[12 + row] * b->m[first + 3];
    return product;
}

/* Lengyel's form, over the upper three rows as vectors and the last as scalars (Foundations of Game Engine
 * Development, volume 1). */
bool mat4_invert(const Mat4 *matrix, Mat4 *inverse)
{
    const Vec3 a = mat4_column(matrix, 0), b = mat4_column(matrix, 1);
    const Vec3 c = mat4_column(matrix, 2), d = mat4_column(matrix, 3);
    const double x = matrix->m[3], y = matrix->m[7], z = matrix->m[11], w = matrix->m[15];
    const Vec3 s = vec3_cross(a, b), t = vec3_cross(c, d);
    const Vec3 u = vec3_add_scaled(vec3_scale(a, y), b, -x), v = vec3_add_scaled(vec3_scale(c, w), d, -z);
    const double determinant = vec3_dot(s, v) + vec3_dot(t, u);
    const Vec3 rows[] = {vec3_add_scaled(vec3_cross(b, v), t, y), vec3_add_scaled(vec3_cross(v, a), t, -x),
                         vec3_add_scaled(vec3_cross(d, u), s, w), vec3_add_scaled(vec3_cross(u, c), s, -z)};
    const double last[] = {-vec3_dot(b, t), vec3_dot(a, t), -vec3_dot(d, s), vec3_dot(c, s)};
    if (determinant == 0)
        return false;
    Mat4 result;
    for (int row = 0; row < 4; row++) {
        const double numbers[] = {rows[row].x, rows[row].y, rows[row].z, last[row]};
        for (int column = 0; column < 4; column++) {
            result.m[4 * column + row] = numbers[column] / determinant + 0.0; /* the sum turns -0 into 0 */
            if (!isfinite(result.m[4 * column + row]))
                return false;
        }
    }
    *inverse = result;
    return true;
}

double mat4_determinant(const Mat4 *matrix)
{
    return vec3_dot(vec3_cross(mat4_column(matrix, 0), mat4_column(matrix, 1)), mat4_column(matrix, 2));
}
