/* Linear and dual-quaternion skinning. Each vertex's joints are blended with its numbers along a vector; eight such
 * blends are then transposed, so that the rest of the work has a vertex in each lane. */
#include "anim/deform.h"

#include "anim/quat_lanes.h"

enum { HALF_COUNT = LANE_COUNT / 2, USUAL_INFLUENCES = 4 };

/* In each half: lanes i and j of `a`, then lanes k and l of `b`. */
#ifdef __AVX2__
#define PICK(a, b, i, j, k, l) ((Lanes)_mm256_shuffle_ps(a, b, _MM_SHUFFLE(l, k, j, i)))
#else
#define PICK_HALF(a, b, half, i, j, k, l)                                                                              \
    ((HalfLanes){(a)[(half) + (i)], (a)[(half) + (j)], (b)[(half) + (k)], (b)[(half) + (l)]})
#define PICK(a, b, i, j, k, l) lanes_join(PICK_HALF(a, b, 0, i, j, k, l), PICK_HALF(a, b, HALF_COUNT, i, j, k, l))
#endif

/* The rows of eight matrices. */
typedef struct LaneMatrix {
    Lanes4 x, y, z;
} LaneMatrix;

/* From four numbers of items i and i + 4 in each rows[i], to an item in each lane. */
LANES_INLINE Lanes4 transpose(const Lanes rows[HALF_COUNT])
{
    const Lanes low01 = PICK(rows[0], rows[1], 0, 1, 0, 1), high01 = PICK(rows[0], rows[1], 2, 3, 2, 3);
    const Lanes low23 = PICK(rows[2], rows[3], 0, 1, 0, 1), high23 = PICK(rows[2], rows[3], 2, 3, 2, 3);
    return (Lanes4){PICK(low01, low23, 0, 2, 0, 2), PICK(low01, low23, 1, 3, 1, 3), PICK(high01, high23, 0, 2, 0, 2),
                    PICK(high01, high23, 1, 3, 1, 3)};
}

typedef float LooseHalf __attribute__((vector_size(16), aligned(4), may_alias));

LANES_INLINE Lanes3 load_points(const Float3 *points)
{
    const LooseHalf *from = (const LooseHalf *)points;
    const Lanes a = lanes_join(from[0], from[3]), b = lanes_join(from[1], from[4]), c = lanes_join(from[2], from[5]);
    const Lanes xy = PICK(b, c, 2, 3, 1, 2), yz = PICK(a, b, 1, 2, 0, 1);
    return (Lanes3){PICK(a, xy, 0, 3, 0, 2), PICK(yz, xy, 0, 2, 1, 3), PICK(yz, c, 1, 3, 0, 3)};
}

LANES_INLINE void store_points(Float3 *points, Lanes3 v)
{
    const Lanes xy = PICK(v.x, v.y, 0, 2, 0, 2), yz = PICK(v.y, v.z, 1, 3, 1, 3), zx = PICK(v.z, v.x, 0, 2, 1, 3);
    const Lanes a = PICK(xy, zx, 0, 2, 0, 2), b = PICK(yz, xy, 0, 2, 1, 3), c = PICK(zx, yz, 1, 3, 1, 3);
    LooseHalf *to = (LooseHalf *)points;
    to[0] = lanes_half(a, 0);
    to[1] = lanes_half(b, 0);
    to[2] = lanes_half(c, 0);
    to[3] = lanes_half(a, 1);
    to[4] = lanes_half(b, 1);
    to[5] = lanes_half(c, 1);
}

/* The influences of a group of vertices. Lanes past `last` repeat it. */
typedef struct Group {
    const uint16_t *joints;
    const float *weights;
    int influence_count, last;
} Group;

LANES_INLINE PaletteMatrix blend_matrix(const PaletteMatrix *palette, const Group *group, int lane)
{
    const int first = int_min(lane, group->last) * group->influence_count;
    const PaletteMatrix *matrix = &palette[group->joints[first]];
    Lanes weight = lanes_splat(group->weights[first]);
    PaletteMatrix sum = {matrix->xy * weight, matrix->z * lanes_half(weight, 0)};
#pragma GCC unroll 4
    for (int i = 1; i < group->influence_count; i++) {
        matrix = &palette[group->joints[first + i]];
        weight = lanes_splat(group->weights[first + i]);
        sum.xy += matrix->xy * weight;
        sum.z += matrix->z * lanes_half(weight, 0);
    }
    return sum;
}

LANES_INLINE LaneMatrix blend_matrices(const PaletteMatrix *palette, const Group *group)
{
    Lanes x[HALF_COUNT], y[HALF_COUNT], z[HALF_COUNT];
#pragma GCC unroll 4
    for (int i = 0; i < HALF_COUNT; i++) {
        const PaletteMatrix a = blend_matrix(palette, group, i), b = blend_matrix(palette, group, i + HALF_COUNT);
        x[i] = lanes_join(lanes_half(a.xy, 0), lanes_half(b.xy, 0));
        y[i] = lanes_join(lanes_half(a.xy, 1), lanes_half(b.xy, 1));
        z[i] = lanes_join(a.z, b.z);
    }
    return (LaneMatrix){transpose(x), transpose(y), transpose(z)};
}

/* Each joint is taken on the side nearer to the sum of those before it. */
static Lanes blend_dual(const Lanes *palette, const Group *group, int lane)
{
    const int first = int_min(lane, group->last) * group->influence_count;
    Lanes sum = {0};
    for (int i = first; i < first + group->influence_count; i++) {
        const Lanes dual = palette[group->joints[i]];
        const HalfLanes product = lanes_half(sum, 0) * lanes_half(dual, 0);
        const float side = (product[0] + product[1]) + (product[2] + product[3]);
        sum += dual * (side < 0 ? -group->weights[i] : group->weights[i]);
    }
    return sum;
}

LANES_INLINE Lanes3 vector_part(Lanes4 q)
{
    return (Lanes3){q.x, q.y, q.z};
}

LANES_INLINE Lanes3 rotate(Lanes4 q, Lanes3 v)
{
    const Lanes3 twice = lanes3_scale(lanes3_cross(vector_part(q), v), lanes_splat(2));
    return lanes3_add(lanes3_add(v, lanes3_scale(twice, q.w)), lanes3_cross(vector_part(q), twice));
}

typedef struct LaneMotion {
    Lanes4 rotation;
    Lanes3 translation;
} LaneMotion;

static LaneMotion blend_motions(const Lanes *palette, Group group)
{
    Lanes reals[HALF_COUNT], duals[HALF_COUNT];
    for (int i = 0; i < HALF_COUNT; i++) {
        const Lanes a = blend_dual(palette, &group, i), b = blend_dual(palette, &group, i + HALF_COUNT);
        reals[i] = lanes_join(lanes_half(a, 0), lanes_half(b, 0));
        duals[i] = lanes_join(lanes_half(a, 1), lanes_half(b, 1));
    }
    const Lanes4 real = transpose(reals);
    const Lanes length = lanes_sqrt(lanes4_dot(real, real));
    const Lanes factor = lanes_keep(lanes_less(lanes_splat(0), length), 1 / length);
    const Lanes4 rotation = lanes4_scale(real, factor), inverse = {-rotation.x, -rotation.y, -rotation.z, rotation.w};
    return (LaneMotion){rotation, vector_part(lanes4_mul(lanes4_scale(transpose(duals), 2 * factor), inverse))};
}

LANES_INLINE Lanes row_times_point(Lanes4 row, Lanes3 point)
{
    return (row.x * point.x + row.y * point.y) + (row.z * point.z + row.w);
}

/* By the cofactors, which are the inverse transpose but for a factor. */
LANES_INLINE Lanes3 transform_normals(const LaneMatrix *matrix, Lanes3 normal)
{
    const Lanes3 x = vector_part(matrix->x), y = vector_part(matrix->y), z = vector_part(matrix->z);
    const Lanes3 yz = lanes3_cross(y, z), across = lanes3_cross(normal, x);
    const Lanes3 turned = {lanes3_dot(yz, normal), -lanes3_dot(across, z), lanes3_dot(across, y)};
    const Lanes square = lanes3_dot(turned, turned);
    const LaneMask usable = lanes_less(lanes_splat(0), square);
    return lanes3_scale(turned, lanes_flip(lanes_keep(usable, 1 / lanes_sqrt(square)), lanes3_dot(x, yz)));
}

/* Eight vertices from `at` in the run, of which the skin has those up to lane `last`. */
LANES_INLINE void deform_group(const Deformation *deformation, const VertexRun *run, int at, int last,
                               int influence_count)
{
    static const uint16_t only_joint = 0;
    static const float whole_weight = 1;
    const Skin *skin = deformation->skin;
    const size_t slot = (size_t)(run->first + at) * (size_t)influence_count;
    const Group group = {skin ? skin->joints + slot : &only_joint, skin ? skin->weights + slot : &whole_weight,
                         influence_count, last};

    const LaneMatrix matrix = blend_matrices(deformation->matrices, &group);
    const Lanes3 point = load_points(run->positions + at);
    const Lanes3 origin = lanes3_splat(deformation->origin.x, deformation->origin.y, deformation->origin.z);
    const Lanes3 moved = {row_times_point(matrix.x, point), row_times_point(matrix.y, point),
                          row_times_point(matrix.z, point)};
    if (run->out_normals)
        store_points(run->out_normals + at, transform_normals(&matrix, load_points(run->normals + at)));
    if (!deformation->dual_quaternions) {
        store_points(run->out_positions + at, lanes3_add(moved, origin));
        return;
    }
    const LaneMotion motion = blend_motions(deformation->dual_quaternions, group);
    store_points(run->out_positions + at,
                 lanes3_add(lanes3_add(rotate(motion.rotation, moved), motion.translation), origin));
    if (run->out_normals)
        store_points(run->out_normals + at, rotate(motion.rotation, load_points(run->out_normals + at)));
}

static void deform_any_group(const Deformation *deformation, const VertexRun *run, int at, int last)
{
    const Skin *skin = deformation->skin;
    deform_group(deformation, run, at, skin ? last : 0, skin ? skin->influence_count : 1);
}

/* Fewer than eight vertices, through copies that are long enough. */
static void deform_remainder(const Deformation *deformation, const VertexRun *run, int at)
{
    Float3 positions[LANE_COUNT] = {0}, normals[LANE_COUNT] = {0}, out_positions[LANE_COUNT], out_normals[LANE_COUNT];
    const int count = run->count - at;
    const size_t size = (size_t)count * sizeof(Float3);
    const VertexRun padded = {run->first + at, count, positions, normals, out_positions, out_normals};
    memcpy(positions, run->positions + at, size);
    if (run->out_normals)
        memcpy(normals, run->normals + at, size);
    deform_any_group(deformation, &padded, 0, count - 1);
    memcpy(run->out_positions + at, out_positions, size);
    if (run->out_normals)
        memcpy(run->out_normals + at, out_normals, size);
}

void KERNEL(deform_vertices)(const Deformation *deformation, const VertexRun *run)
{
    const Skin *skin = deformation->skin;
    int at = 0;
    if (skin && skin->influence_count == USUAL_INFLUENCES && !deformation->dual_quaternions) {
        /* Copies that no store can reach, so that their fields stay in registers. */
        const Skin own_skin = *skin;
        const Deformation linear = {deformation->matrices, NULL, &own_skin, deformation->origin};
        const VertexRun own_run = *run;
        for (; at + LANE_COUNT <= own_run.count; at += LANE_COUNT)
            deform_group(&linear, &own_run, at, LANE_COUNT - 1, USUAL_INFLUENCES);
    }
    for (; at + LANE_COUNT <= run->count; at += LANE_COUNT)
        deform_any_group(deformation, run, at, LANE_COUNT - 1);
    if (at < run->count)
        deform_remainder(deformation, run, at);
}
