/* Rays against shapes, each in the shape's own space. */
#include "sim/collision/raycast.h"
#include "sim/collision/contact_surface.h"
#include "sim/tolerances.h"

static Vec3 ray_at(Ray ray, double distance)
{
    return vec3_add_scaled(ray.origin, ray.direction, distance);
}

static bool enter(double distance, Vec3 normal, RayHit *hit)
{
    if (!(distance >= -RAY_TOLERANCE))
        return false;
    *hit = (RayHit){distance > 0 ? distance : 0, normal};
    return true;
}

static bool cast_plane(Ray ray, Vec3 point, Vec3 normal, RayHit *hit)
{
    const double approach = -vec3_dot(ray.direction, normal);
    return approach > 0 && enter(vec3_dot(vec3_sub(ray.origin, point), normal) / approach, normal, hit);
}

/* When `from + t * along` first comes within `radius` of the origin, or NaN. It works from the nearest approach, which
 * stays exact for a small ball far away. */
static double ball_entry(Vec3 from, Vec3 along, double radius)
{
    const double speed_squared = vec3_dot(along, along), nearest = -vec3_dot(from, along) / speed_squared;
    const Vec3 miss = vec3_add_scaled(from, along, nearest);
    return nearest - sqrt((radius * radius - vec3_dot(miss, miss)) / speed_squared);
}

static bool cast_capsule(Ray ray, double radius, double half_length, RayHit *hit)
{
    const Vec3 flatten = {1, 0, 1};
    double first = ball_entry(vec3_mul(ray.origin, flatten), vec3_mul(ray.direction, flatten), radius);
    if (!(fabs(ray_at(ray, first).y) <= half_length))
        first = NAN;
    for (int end = -1; end <= 1; end += 2)
        first = fmin(first, ball_entry(vec3_sub(ray.origin, (Vec3){0, end * half_length, 0}), ray.direction, radius));
    Vec3 out = ray_at(ray, first);
    out.y -= scalar_clamp(out.y, -half_length, half_length);
    return enter(first, vec3_normalize_or(out, vec3_scale(ray.direction, -1)), hit);
}

/* The stretch of a ray that is within a box, and the axis of the face that it comes in by. */
typedef struct Span {
    double first, last;
    int axis;
} Span;

/* Narrows the span to the slab between two faces, which are that far from the ray's origin. */
static inline bool clip_to_slab(double speed, double to_low, double to_high, int axis, Span *span)
{
    if (speed == 0)
        return !(to_low > 0 || to_high < 0);
    const double first = (speed > 0 ? to_low : to_high) / speed, last = (speed > 0 ? to_high : to_low) / speed;
    if (first > span->first) {
        span->first = first;
        span->axis = axis;
    }
    span->last = last < span->last ? last : span->last;
    return true;
}

static inline bool clip_to_box(Ray ray, Vec3 low, Vec3 high, Span *span)
{
    const Vec3 to_low = vec3_sub(low, ray.origin), to_high = vec3_sub(high, ray.origin);
    *span = (Span){.first = -INFINITY, .last = INFINITY};
    return clip_to_slab(ray.direction.x, to_low.x, to_high.x, 0, span) &&
           clip_to_slab(ray.direction.y, to_low.y, to_high.y, 1, span) &&
           clip_to_slab(ray.direction.z, to_low.z, to_high.z, 2, span) && span->first <= span->last;
}

static bool cast_box(Ray ray, Vec3 half_size, RayHit *hit)
{
    Span span;
    if (!clip_to_box(ray, vec3_scale(half_size, -1), half_size, &span))
        return false;
    const Vec3 axis = {span.axis == 0, span.axis == 1, span.axis == 2};
    return enter(span.first, vec3_scale(axis, vec3_dot(ray.direction, axis) > 0 ? -1 : 1), hit);
}

/* Whether a point, from a cell's corner, is over or under one of its triangles. */
static bool is_over_half(Vec3 offset, double cell, int half)
{
    const Vec3 at = vec3_scale(offset, 1 / cell);
    const double larger = half ? at.z : at.x, smaller = half ? at.x : at.z;
    return smaller >= -RAY_TOLERANCE && larger <= 1 + RAY_TOLERANCE && smaller <= larger + RAY_TOLERANCE;
}

/* Most rays look straight down, and so know their triangle before its plane. */
static bool cast_cell(Ray ray, const Heightfield *field, int column, int row, RayHit *hit)
{
    const float *near = &field->heights[row * field->columns + column], *far = near + field->columns;
    const Vec3 corner = {column * field->cell, near[0], row * field->cell};
    const Vec3 ups[] = {{(double)near[0] - near[1], field->cell, (double)near[1] - far[1]},
                        {(double)far[0] - far[1], field->cell, (double)near[0] - far[0]}};
    const bool is_vertical = ray.direction.x == 0 && ray.direction.z == 0;
    for (int half = 0; half < 2; half++)
        if ((!is_vertical || is_over_half(vec3_sub(ray.origin, corner), field->cell, half)) &&
            cast_plane(ray, corner, vec3_normalize(ups[half]), hit) &&
            (is_vertical || is_over_half(vec3_sub(ray_at(ray, hit->distance), corner), field->cell, half)))
            return true;
    return false;
}

/* When the ray leaves a cell, along one axis. */
static double cell_exit(double origin, double speed, int index, double cell)
{
    return speed == 0 ? INFINITY : ((index + (speed > 0)) * cell - origin) / speed;
}

/* Walks the cells under the ray, in order (Amanatides and Woo). */
static bool cast_heightfield(Ray ray, const Heightfield *field, RayHit *hit)
{
    const double cell = field->cell, edge = cell * RAY_TOLERANCE;
    const Vec3 low = {-edge, field->lowest - cell, -edge};
    const Vec3 high = {cell * (field->columns - 1) + edge, field->highest + cell, cell * (field->rows - 1) + edge};
    Span span;
    if (!clip_to_box(ray, low, high, &span) || span.last < 0 || !isfinite(span.first))
        return false;
    const Vec3 start = span.first > 0 ? ray_at(ray, span.first) : ray.origin;
    int column = (int)scalar_clamp(start.x / cell, 0, field->columns - 2);
    int row = (int)scalar_clamp(start.z / cell, 0, field->rows - 2);
    while (column >= 0 && column < field->columns - 1 && row >= 0 && row < field->rows - 1) {
        if (cast_cell(ray, field, column, row, hit))
            return true;
        const double exit_x = cell_exit(ray.origin.x, ray.direction.x, column, cell);
        const double exit_z = cell_exit(ray.origin.z, ray.direction.z, row, cell);
        if (!(fmin(exit_x, exit_z) < fmin(span.last, ray.distance)))
            break;
        if (exit_x < exit_z)
            column += ray.direction.x > 0 ? 1 : -1;
        else
            row += ray.direction.z > 0 ? 1 : -1;
    }
    return false;
}

static bool cast_local(const Shape *shape, Ray ray, RayHit *hit)
{
    switch (shape->type) {
    case SHAPE_PLANE:
        return cast_plane(ray, (Vec3){0, 0, 0}, (Vec3){0, 1, 0}, hit);
    case SHAPE_BOX:
        return cast_box(ray, shape->half_size, hit);
    case SHAPE_HEIGHTFIELD:
        return cast_heightfield(ray, shape->field, hit);
    default:
        return cast_capsule(ray, shape->radius, shape->half_size.y, hit);
    }
}

typedef struct MeshCast {
    SurfaceView view;
    Ray ray;
    RayHit *hit;
    bool has_hit;
} MeshCast;

static void cast_leaf(void *context, int leaf)
{
    MeshCast *cast = context;
    const ContactSurface *surface = cast->view.surface;
    for (int face = leaf * LANE_COUNT; face < int_min((leaf + 1) * LANE_COUNT, surface->mesh.face_count); face++) {
        Vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = vec3_from_half(view_point(&cast->view, surface->mesh.faces[face].corners[i]));
        const Vec3 normal =
            vec3_normalize(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
        const double side = vec3_dot(normal, cast->ray.direction) < 0 ? 1 : -1;
        const double distance = line_through_triangle(cast->ray.origin, cast->ray.direction, corners);
        if (side * surface->outside >= 0 && distance <= cast->ray.distance &&
            enter(distance, vec3_scale(normal, side), cast->hit)) {
            cast->ray.distance = cast->hit->distance;
            cast->has_hit = true;
        }
    }
}

static bool cast_mesh(const ContactSurface *surface, Ray ray, RayHit *hit)
{
    ray.origin = vec3_sub(ray.origin, surface->origin);
    MeshCast cast = {{.surface = surface, .start = 1}, ray, hit, false};
    aabb_tree_cast(&surface->tree, ray.origin, ray.direction, &cast.ray.distance, cast_leaf, &cast);
    return cast.has_hit;
}

/* Moeller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997. */
double line_through_triangle(Vec3 point, Vec3 direction, const Vec3 corners[3])
{
    const Vec3 offset = vec3_sub(point, corners[0]);
    const Vec3 first = vec3_sub(corners[1], corners[0]), second = vec3_sub(corners[2], corners[0]);
    const Vec3 across = vec3_cross(direction, second), up = vec3_cross(offset, first);
    const double scale = 1 / vec3_dot(first, across);
    const double u = vec3_dot(offset, across) * scale, v = vec3_dot(direction, up) * scale;
    const bool inside = u >= -TRIANGLE_OVERLAP && v >= -TRIANGLE_OVERLAP && u + v <= 1 + TRIANGLE_OVERLAP;
    return inside ? vec3_dot(second, up) * scale : NAN;
}

bool shape_raycast(const Shape *shape, ColliderPose pose, Ray ray, RayHit *hit)
{
    if (shape->type == SHAPE_MESH)
        return cast_mesh(shape->surface, ray, hit);
    const Quat inverse = quat_conjugate(pose.rotation);
    Ray local = {vec3_sub(ray.origin, pose.position), ray.direction, ray.distance};
    if (inverse.x != 0 || inverse.y != 0 || inverse.z != 0)
        local = (Ray){quat_rotate(inverse, local.origin), quat_rotate(inverse, ray.direction), ray.distance};
    RayHit found;
    if (!cast_local(shape, local, &found) || found.distance > ray.distance || !isfinite(found.distance))
        return false;
    *hit = (RayHit){found.distance, quat_rotate(pose.rotation, found.normal)};
    return true;
}
