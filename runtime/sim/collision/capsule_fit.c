/* Fits a capsule to each bone's vertices. It tries each of their principal axes, and keeps the capsule whose surface
 * lies nearest to them: along a limb, but across a slice of a chest. */
#include "sim/collision/capsule_fit.h"

#include "core/memory.h"

enum { FEWEST_VERTICES = 4, POWER_ITERATIONS = 48 };

/* How far a cap may stand out past the last vertex, in radii. */
static const double MOST_OVERHANG = 0.5;

/* Every bone's vertices, in its own axes. */
typedef struct Clouds {
    Vec3 *rest_scales;
    size_t *ends; /* of each bone's stretch of `points` */
    Vec3 *points;
} Clouds;

typedef struct Cloud {
    const Vec3 *points;
    size_t count;
} Cloud;

static Vec3 axis_lengths(const Mat4 *matrix)
{
    return (Vec3){vec3_length(mat4_column(matrix, 0)), vec3_length(mat4_column(matrix, 1)),
                  vec3_length(mat4_column(matrix, 2))};
}

static bool measure_rest(const Rig *rig, Vec3 *scales, Error *error)
{
    Mat4 *worlds = NEW(Mat4, rig->bone_count, error);
    if (!worlds)
        return false;
    for (int i = 0; i < rig->bone_count; i++) {
        const Mat4 local = mat4_compose(rig->bones[i].rest);
        worlds[i] = rig->bones[i].parent == NO_BONE ? local : mat4_mul(&worlds[rig->bones[i].parent], &local);
        scales[i] = axis_lengths(&worlds[i]);
    }
    free(worlds);
    return true;
}

/* The bone that a vertex follows most, and the vertex in that bone's space. */
static int carrier(const Part *part, int vertex, Vec3 *point)
{
    *point = vec3_from_float3(part->mesh->positions[vertex]);
    const Skin *skin = part->skin;
    if (!skin)
        return part->bone;
    const size_t first = (size_t)vertex * (size_t)skin->influence_count;
    size_t most = first;
    for (size_t i = first; i < first + (size_t)skin->influence_count; i++)
        most = skin->weights[i] > skin->weights[most] ? i : most;
    *point = mat4_point(&skin->inverse_binds[skin->joints[most]], *point);
    return skin->bones[skin->joints[most]];
}

/* Advances each bone's end past its vertices, and stores them if there is room yet. */
static void deal_vertices(const Rig *rig, Clouds *clouds)
{
    for (const Part *part = rig->parts; part < rig->parts + rig->part_count; part++) {
        for (int vertex = 0; !part->hidden && vertex < part->mesh->vertex_count; vertex++) {
            Vec3 point;
            const int bone = carrier(part, vertex, &point);
            if (bone == NO_BONE)
                continue;
            const size_t place = clouds->ends[bone]++;
            if (clouds->points)
                clouds->points[place] = vec3_mul(point, clouds->rest_scales[bone]);
        }
    }
}

static bool gather_clouds(const Rig *rig, Clouds *clouds, Error *error)
{
    clouds->rest_scales = NEW(Vec3, rig->bone_count, error);
    clouds->ends = NEW(size_t, rig->bone_count, error);
    if (!clouds->rest_scales || !clouds->ends || !measure_rest(rig, clouds->rest_scales, error))
        return false;
    deal_vertices(rig, clouds);
    size_t total = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        const size_t count = clouds->ends[bone];
        clouds->ends[bone] = total;
        total += count;
    }
    if (!(clouds->points = NEW(Vec3, total, error)))
        return false;
    deal_vertices(rig, clouds);
    return true;
}

/* The direction of greatest spread among those at right angles to `skipped`, which may be zero. */
static Vec3 dominant_axis(const Vec3 spread[3], Vec3 skipped, Vec3 fallback)
{
    Vec3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = vec3_reject(spread[i], skipped);
    Vec3 axis = vec3_length(rows[0]) > vec3_length(rows[1]) ? rows[0] : rows[1];
    axis = vec3_length(rows[2]) > vec3_length(axis) ? rows[2] : axis;
    for (int i = 0; i < POWER_ITERATIONS; i++) {
        const Vec3 next = {vec3_dot(spread[0], axis), vec3_dot(spread[1], axis), vec3_dot(spread[2], axis)};
        axis = vec3_normalize_or(vec3_reject(next, skipped), fallback);
    }
    return fabs(vec3_dot(axis, skipped)) < 1e-6 ? axis : fallback;
}

static void principal_axes(Cloud cloud, Vec3 axes[3])
{
    Vec3 mean = {0, 0, 0}, spread[3] = {{0, 0, 0}};
    for (size_t i = 0; i < cloud.count; i++)
        mean = vec3_add_scaled(mean, cloud.points[i], 1 / (double)cloud.count);
    for (size_t i = 0; i < cloud.count; i++) {
        const Vec3 offset = vec3_sub(cloud.points[i], mean);
        spread[0] = vec3_add_scaled(spread[0], offset, offset.x);
        spread[1] = vec3_add_scaled(spread[1], offset, offset.y);
        spread[2] = vec3_add_scaled(spread[2], offset, offset.z);
    }
    axes[0] = dominant_axis(spread, (Vec3){0, 0, 0}, (Vec3){0, 1, 0});
    axes[1] = dominant_axis(spread, axes[0], vec3_perpendicular(axes[0]));
    axes[2] = vec3_cross(axes[0], axes[1]);
}

/* The middle of the bounds along those axes, which unlike the mean does not lean toward where the mesh is dense. */
static Vec3 box_center(Cloud cloud, const Vec3 axes[3])
{
    Vec3 center = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < cloud.count; i++) {
            low = fmin(low, vec3_dot(cloud.points[i], axes[axis]));
            high = fmax(high, vec3_dot(cloud.points[i], axes[axis]));
        }
        center = vec3_add_scaled(center, axes[axis], (low + high) / 2);
    }
    return center;
}

/* Holds most of the vertices: all of a round limb, but not the tip of an ear. */
static double fit_radius(Cloud cloud, Vec3 center, Vec3 axis)
{
    double mean = 0, mean_square = 0, most = 0;
    for (size_t i = 0; i < cloud.count; i++) {
        const double distance = vec3_length(vec3_reject(vec3_sub(cloud.points[i], center), axis));
        mean += distance / (double)cloud.count;
        mean_square += distance * distance / (double)cloud.count;
        most = fmax(most, distance);
    }
    return fmin(most, mean + sqrt(fmax(mean_square - mean * mean, 0)));
}

/* How far along the axis a cap's centre goes. */
static double fit_end(Cloud cloud, Vec3 center, Vec3 axis, double radius)
{
    double enclosing = -INFINITY, farthest = -INFINITY;
    for (size_t i = 0; i < cloud.count; i++) {
        const Vec3 offset = vec3_sub(cloud.points[i], center), across = vec3_reject(offset, axis);
        const double along = vec3_dot(offset, axis);
        enclosing = fmax(enclosing, along - sqrt(fmax(radius * radius - vec3_dot(across, across), 0)));
        farthest = fmax(farthest, along);
    }
    return fmin(enclosing, farthest - radius * (1 - MOST_OVERHANG));
}

static BoneCapsule fit_along(Cloud cloud, Vec3 center, Vec3 axis)
{
    const double radius = fit_radius(cloud, center, axis);
    const double top = fit_end(cloud, center, axis, radius);
    const double bottom = -fit_end(cloud, center, vec3_scale(axis, -1), radius);
    return (BoneCapsule){.center = vec3_add_scaled(center, axis, (top + bottom) / 2),
                         .axis = axis,
                         .radius = radius,
                         .half_length = fmax((top - bottom) / 2, 0)};
}

/* A box's corners lie on a fat capsule as well as on a thin one, so size counts too. */
static double misfit(Cloud cloud, const BoneCapsule *capsule)
{
    double sum = 0;
    for (size_t i = 0; i < cloud.count; i++) {
        const Vec3 offset = vec3_sub(cloud.points[i], capsule->center);
        const double along = scalar_clamp(vec3_dot(offset, capsule->axis), -capsule->half_length, capsule->half_length);
        sum += fabs(vec3_length(vec3_add_scaled(offset, capsule->axis, -along)) - capsule->radius);
    }
    return sum / (double)cloud.count + capsule->radius / 2;
}

static BoneCapsule fit_cloud(Cloud cloud)
{
    Vec3 axes[3];
    principal_axes(cloud, axes);
    const Vec3 center = box_center(cloud, axes);
    BoneCapsule best = fit_along(cloud, center, axes[0]);
    for (int i = 1; i < 3; i++) {
        const BoneCapsule capsule = fit_along(cloud, center, axes[i]);
        if (misfit(cloud, &capsule) < misfit(cloud, &best))
            best = capsule;
    }
    return best;
}

static void fit_bones(CapsuleFit *fit, const Clouds *clouds)
{
    for (int bone = 0; bone < fit->rig->bone_count; bone++) {
        const size_t first = bone > 0 ? clouds->ends[bone - 1] : 0;
        const Cloud cloud = {&clouds->points[first], clouds->ends[bone] - first};
        const Vec3 scale = clouds->rest_scales[bone];
        if (cloud.count < FEWEST_VERTICES || !(scale.x * scale.y * scale.z > 0))
            continue;
        BoneCapsule capsule = fit_cloud(cloud);
        capsule.bone = bone;
        capsule.rest_scale = scale;
        capsule.tilt = quat_between((Vec3){0, 1, 0}, capsule.axis);
        if (capsule.radius > 0 && vec3_is_finite(capsule.center))
            fit->capsules[fit->count++] = capsule;
    }
}

CapsuleFit *capsule_fit_new(Rig *rig, Error *error)
{
    CapsuleFit *fit = NEW(CapsuleFit, 1, error);
    if (!fit)
        return NULL;
    *fit = (CapsuleFit){.references = 1, .rig = rig_retain(rig), .capsules = NEW(BoneCapsule, rig->bone_count, error)};
    Clouds clouds = {0};
    if (fit->capsules && gather_clouds(rig, &clouds, error)) {
        fit_bones(fit, &clouds);
    } else {
        capsule_fit_release(fit);
        fit = NULL;
    }
    free(clouds.rest_scales);
    free(clouds.ends);
    free(clouds.points);
    return fit;
}

CapsuleFit *capsule_fit_retain(CapsuleFit *fit)
{
    fit->references++;
    return fit;
}

void capsule_fit_release(CapsuleFit *fit)
{
    if (!fit || --fit->references > 0)
        return;
    rig_release(fit->rig);
    free(fit->capsules);
    free(fit);
}

ColliderPose bone_capsule_place(const BoneCapsule *capsule, Skeleton *skeleton, Shape *shape)
{
    const Mat4 world = skeleton_world(skeleton, capsule->bone);
    const Quat orientation = skeleton_orientation(skeleton, capsule->bone), inverse = quat_conjugate(orientation);
    const Vec3 to_local = {1 / capsule->rest_scale.x, 1 / capsule->rest_scale.y, 1 / capsule->rest_scale.z};
    const Vec3 growth = vec3_mul(axis_lengths(&world), to_local);
    const Vec3 axis = mat4_direction(&world, vec3_mul(capsule->axis, to_local));
    *shape = (Shape){.type = SHAPE_CAPSULE,
                     .radius = capsule->radius * fmax(growth.x, fmax(growth.y, growth.z)),
                     .half_size = {0, capsule->half_length * vec3_length(axis), 0}};

    /* It turns about its axis with the bone and no more, or friction would drag on what touches it. So the large turn
     * is one that stays the same from step to step, and the one for uneven scale is small. */
    const Vec3 mirror = {copysign(1, quat_rotate(inverse, mat4_column(&world, 0)).x),
                         copysign(1, quat_rotate(inverse, mat4_column(&world, 1)).y),
                         copysign(1, quat_rotate(inverse, mat4_column(&world, 2)).z)};
    const Vec3 steady_axis = vec3_mul(capsule->axis, mirror);
    const Quat skew = quat_between(steady_axis, quat_rotate(inverse, axis));
    const bool is_mirrored = mirror.x < 0 || mirror.y < 0 || mirror.z < 0;
    const Quat tilt = quat_mul(skew, is_mirrored ? quat_between((Vec3){0, 1, 0}, steady_axis) : capsule->tilt);
    return (ColliderPose){mat4_point(&world, vec3_mul(capsule->center, to_local)), quat_mul(orientation, tilt)};
}
