/* A surface on the move: a contact mesh whose vertices each travel in a straight line over a span of time, with the
 * bounding-volume tree over its faces. A soft body has one, fitted for each search; so has a solid that is made of
 * triangles, fitted for each step. */
#pragma once

#include "sim/collision/aabb_tree.h"
#include "sim/collision/contact_mesh.h"

/* The eight faces of a leaf. Spare lanes repeat the last. */
typedef struct FaceBlock {
    Lanes low[2][3], high[2][3]; /* [at the start or the end][axis] */
    Lanes margin;                /* m: how far around them to search */
    Lanes3 normal;               /* at the start; of unit length, or zero */
} FaceBlock;

/* A face in one line of the cache. Three rows have where its corners start, with their tags in w. The last has its
 * middle's travel; and in w its margin, plus how far a corner strays from that. */
typedef struct MovingFace {
    _Alignas(64) HalfLanes rows[4];
} MovingFace;

/* A zeroed one is empty. */
typedef struct ContactSurface {
    ContactMesh mesh;
    Vec3 origin;       /* in the world */
    HalfLanes *from;   /* by vertex: where it starts, from the origin; and in w, how far around it to search */
    HalfLanes *travel; /* by vertex; w is 0 */
    bool *is_creased;  /* by vertex; working memory */
    uint8_t *creased;  /* by leaf: a bit for each face that has a corner on a crease */
    FaceBlock *blocks;
    MovingFace *moving_faces;
    AabbTree tree;
    Aabb travels;  /* around `travel`, for a solid made of triangles */
    float outside; /* 1 where only the front of each face is met, -1 where only the back, and 0 where both are */
} ContactSurface;

/* With its vertices at the origin, and not yet fitted. Free it even after a failure. */
bool contact_surface_init(ContactSurface *surface, const ContactMeshDefinition *definition, Error *error);
void contact_surface_free(ContactSurface *surface);

/* After its vertices have been set. The second leaves the nodes above the branch as they were. */
KERNEL_DECLARE(void, contact_surface_fit, (ContactSurface * surface));
KERNEL_DECLARE(void, contact_surface_fit_branch, (ContactSurface * surface, AabbBranch branch));

/* After fitting, and before it is searched against itself. Neighbouring faces that lie the same way are not tested,
 * but the outer two layers of a pleat do so too. So this marks the faces around each crease. */
void contact_surface_mark_creases(ContactSurface *surface);

/* Around it throughout its span, in the world. */
Aabb contact_surface_bounds(const ContactSurface *surface);

/* Six times what it encloses when its span ends; negative where it faces inward. */
double contact_surface_volume(const ContactSurface *surface);

static inline Vec3 vec3_from_half(HalfLanes a)
{
    return (Vec3){a[0], a[1], a[2]};
}

static inline HalfLanes half_from_vec3(Vec3 a)
{
    return (HalfLanes){(float)a.x, (float)a.y, (float)a.z, 0};
}

/* These three leave w out. */
LANES_INLINE float half_dot(HalfLanes a, HalfLanes b)
{
    const HalfLanes product = a * b;
    return product[0] + product[1] + product[2];
}

LANES_INLINE float half_length(HalfLanes a)
{
    return __builtin_sqrtf(half_dot(a, a));
}

LANES_INLINE HalfLanes half_cross(HalfLanes a, HalfLanes b)
{
    return (HalfLanes){a[1], a[2], a[0], 0} * (HalfLanes){b[2], b[0], b[1], 0} -
           (HalfLanes){a[2], a[0], a[1], 0} * (HalfLanes){b[1], b[2], b[0], 0};
}

/* A surface over part of its span, as seen from some other origin. */
typedef struct SurfaceView {
    HalfLanes offset; /* to its own origin; w is 0 */
    const ContactSurface *surface;
    float start, length; /* as shares of its span */
} SurfaceView;

/* Where a vertex is when the view starts, with its margin in w. */
LANES_INLINE HalfLanes view_point(const SurfaceView *view, int vertex)
{
    return view->surface->from[vertex] + view->surface->travel[vertex] * view->start + view->offset;
}

LANES_INLINE HalfLanes view_travel(const SurfaceView *view, int vertex)
{
    return view->surface->travel[vertex] * view->length;
}

/* Twice the face's area long. */
LANES_INLINE HalfLanes view_normal(const SurfaceView *view, int face)
{
    const int32_t *corners = view->surface->mesh.faces[face].corners;
    const HalfLanes first = view_point(view, corners[0]);
    return half_cross(view_point(view, corners[1]) - first, view_point(view, corners[2]) - first);
}
