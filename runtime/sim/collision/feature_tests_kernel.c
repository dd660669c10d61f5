/* Vertex against face, edge against edge, and edge through face; see narrow_phase.h. */
#include "core/lanes_shuffle.h"
#include "sim/collision/closest_points.h"
#include "sim/collision/feature_tests.h"
#include "sim/tolerances.h"

/* One vertex of each of eight features. */
typedef struct Vertices {
    Lanes3 place, travel;
    Lanes margin;
} Vertices;

LANES_INLINE Vertices gather(const SurfaceView *view, const int32_t indexes[LANE_COUNT])
{
    const Quads from = quads_transpose(quads_gather((const Float4 *)view->surface->from, indexes));
    const Lanes3 travel = quads_to_lanes3(quads_gather((const Float4 *)view->surface->travel, indexes));
    const Lanes3 place = lanes3_add((Lanes3){from.a, from.b, from.c}, lanes3_scale(travel, lanes_splat(view->start)));
    return (Vertices){lanes3_add(place, lanes3_splat(view->offset[0], view->offset[1], view->offset[2])),
                      lanes3_scale(travel, lanes_splat(view->length)), from.d};
}

LANES_INLINE Vertices gather_corner(const SurfaceView *view, const int32_t faces[LANE_COUNT], int corner)
{
    int32_t indexes[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        indexes[lane] = view->surface->mesh.faces[faces[lane]].corners[corner];
    return gather(view, indexes);
}

LANES_INLINE Vertices gather_end(const SurfaceView *view, const int32_t edges[LANE_COUNT], int end)
{
    int32_t indexes[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        indexes[lane] = view->surface->mesh.edges[edges[lane]].ends[end];
    return gather(view, indexes);
}

typedef struct TestBatch {
    const int32_t *first, *second;
    int count; /* at most LANE_COUNT */
} TestBatch;

/* Whether two points that are `apart`, and whose difference changes by `travel`, may come within `margin`. */
LANES_INLINE LaneMask may_meet(Lanes3 apart, Lanes distance, Lanes3 travel, Lanes margin)
{
    const Lanes approach = lanes_max(-lanes3_dot(apart, travel) / distance, lanes_splat(0));
    return lanes_less(distance, margin + approach) & lanes_less(lanes_splat(SHORTEST_OFFSET), distance);
}

LANES_INLINE HalfLanes lane_of(Lanes3 vectors, int lane)
{
    return (HalfLanes){vectors.x[lane], vectors.y[lane], vectors.z[lane], 0};
}

LANES_INLINE bool leans_toward(HalfLanes arm, HalfLanes direction, float tolerance)
{
    const float along = half_dot(arm, direction);
    return along > 0 && along * along > tolerance * tolerance * half_dot(arm, arm);
}

/* Whether a unit direction from a vertex is on the outside of its surface. */
static bool vertex_faces(const SurfaceView *view, int vertex, HalfLanes direction)
{
    const ContactMesh *mesh = &view->surface->mesh;
    if (view->surface->outside == 0)
        return true;
    const HalfLanes at = view_point(view, vertex);
    HalfLanes normal = {0};
    for (int i = mesh->first_corner[vertex]; i < mesh->first_corner[vertex + 1]; i++)
        normal +=
            half_cross(view_point(view, mesh->corners[i].next) - at, view_point(view, mesh->corners[i].previous) - at);
    return half_dot(normal, direction) * view->surface->outside > 0;
}

/* Whether the vertex is the outside's nearest point, locally, to things in that direction. */
static bool vertex_is_nearest(const SurfaceView *view, int vertex, HalfLanes direction, float tolerance)
{
    const ContactMesh *mesh = &view->surface->mesh;
    const HalfLanes at = view_point(view, vertex);
    for (int i = mesh->first_corner[vertex]; i < mesh->first_corner[vertex + 1]; i++)
        if (leans_toward(view_point(view, mesh->corners[i].next) - at, direction, tolerance) ||
            leans_toward(view_point(view, mesh->corners[i].previous) - at, direction, tolerance))
            return false;
    return vertex_faces(view, vertex, direction);
}

/* Likewise for an edge, and a direction at right angles to it. */
static bool edge_is_nearest(const SurfaceView *view, int index, HalfLanes direction, float tolerance)
{
    const ContactEdge *edge = &view->surface->mesh.edges[index];
    const HalfLanes at = view_point(view, edge->ends[0]);
    float facing = 0;
    for (int side = 0; side < 2 && edge->faces[side] != NO_FEATURE; side++)
        if (leans_toward(view_point(view, edge->wings[side]) - at, direction, tolerance))
            return false;
    for (int side = 0; side < 2 && edge->faces[side] != NO_FEATURE && view->surface->outside != 0; side++) {
        const HalfLanes normal = view_normal(view, edge->faces[side]);
        facing += half_dot(normal, direction) * view->surface->outside / (half_length(normal) + SHORTEST_OFFSET);
    }
    return facing >= 0;
}

/* Makes a place on a face's rim into one on its vertex or its edge. False where another face answers for it, or where
 * the surface has a nearer point beside it. */
static bool settle_on_rim(const SurfaceView *view, const ContactFace *face, SurfacePoint *point, HalfLanes direction,
                          float tolerance)
{
    const float weights[3] = {point->weights[0], point->weights[1] + (face_is_triangle(face) ? 0 : point->weights[2]),
                              face_is_triangle(face) ? point->weights[2] : 0};
    int used = 0, unused = 0;
    point->count = 0;
    for (int i = 0; i < 3; i++) {
        if (weights[i] <= 0) {
            unused = i;
            continue;
        }
        used = i;
        point->vertices[point->count] = face->corners[i];
        point->weights[point->count++] = weights[i];
    }
    if (point->count == 1)
        return (face->owns[used] & OWNS_CORNER) && vertex_is_nearest(view, face->corners[used], direction, tolerance);
    return (face->owns[unused] & OWNS_EDGE) && edge_is_nearest(view, face->edges[unused], direction, tolerance);
}

LANES_INLINE HalfLanes unit_of(HalfLanes a)
{
    return a / (half_length(a) + SHORTEST_OFFSET * SHORTEST_OFFSET);
}

/* The mean of the unit normals around a vertex, or beside an edge. It is short at a crease or a border. */
static HalfLanes mean_normal(const SurfaceView *view, const ContactFace *face, const SurfacePoint *point)
{
    const ContactMesh *mesh = &view->surface->mesh;
    const int vertex = point->vertices[0];
    HalfLanes sum = {0};
    if (point->count == 2) {
        int apart = 0;
        while (face->corners[apart] == vertex || face->corners[apart] == point->vertices[1])
            apart++;
        const int32_t *beside = mesh->edges[face->edges[apart]].faces;
        for (int side = 0; side < 2 && beside[side] != NO_FEATURE; side++)
            sum += unit_of(view_normal(view, beside[side]));
        return sum / 2;
    }
    const HalfLanes at = view_point(view, vertex);
    int32_t open = 0;
    for (const ContactCorner *corner = &mesh->corners[mesh->first_corner[vertex]];
         corner < &mesh->corners[mesh->first_corner[vertex + 1]]; corner++) {
        sum += unit_of(half_cross(view_point(view, corner->next) - at, view_point(view, corner->previous) - at));
        open += corner->next - corner->previous;
    }
    return sum * (open ? 0 : 1 / (float)(mesh->first_corner[vertex + 1] - mesh->first_corner[vertex]));
}

/* A vertex or an edge within a flat part of a solid pushes as its faces do. Otherwise it would be a bump in the way of
 * what slides toward it: a ghost collision. */
static void level(HalfLanes normal, HalfLanes *direction, float *distance)
{
    const float flatness = half_length(normal), cosine = half_dot(normal, *direction);
    if (flatness < FLAT_MEAN_NORMAL || fabsf(cosine) < CONE_TOLERANCE)
        return;
    *direction = normal / (cosine < 0 ? -flatness : flatness);
    *distance *= fabsf(cosine) / flatness;
}

static Vec3 rest_place(const Float3 *rest, const SurfacePoint *point)
{
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < point->count; i++)
        sum = vec3_add_scaled(sum, vec3_from_float3(rest[point->vertices[i]]), point->weights[i]);
    return sum;
}

static void add_contact(Findings *findings, const SurfacePair *pair, const SurfacePoint *a, const SurfacePoint *b,
                        HalfLanes normal, float distance)
{
    float kept = pair->distance;
    if (pair->rest) {
        const double at_rest = vec3_distance(rest_place(pair->rest, a), rest_place(pair->rest, b));
        kept = (float)scalar_clamp(REST_SHARE * at_rest, THINNEST_SHARE * kept, kept);
    }
    KERNEL(findings_add_contact)(findings, pair, a, b, normal, distance - kept);
}

static void test_vertices(const SurfacePair *pair, bool reversed, const TestBatch *batch, Findings *findings)
{
    const SurfaceView *own = reversed ? &pair->b : &pair->a, *other = reversed ? &pair->a : &pair->b;
    const Vertices p = gather(own, batch->first), a = gather_corner(other, batch->second, 0);
    const Vertices b = gather_corner(other, batch->second, 1), c = gather_corner(other, batch->second, 2);
    const Lanes3 offset = lanes3_sub(p.place, a.place), ab = lanes3_sub(b.place, a.place),
                 ac = lanes3_sub(c.place, a.place);
    LaneMask inside;
    const Barycentric at = closest_on_triangle(offset, ab, ac, &inside);
    const Lanes3 apart = lanes3_sub(offset, lanes3_combine(ab, at.u, ac, at.v));
    const Lanes3 travel =
        lanes3_sub(lanes3_sub(p.travel, a.travel),
                   lanes3_combine(lanes3_sub(b.travel, a.travel), at.u, lanes3_sub(c.travel, a.travel), at.v));
    const Lanes distance = lanes_sqrt(lanes3_dot(apart, apart)), first_weight = 1 - at.u - at.v;
    const Lanes margin = p.margin + lanes_max(a.margin, lanes_max(b.margin, c.margin));
    const Lanes facing = lanes3_dot(apart, lanes3_cross(ab, ac)) * other->surface->outside;
    const LaneMask near = may_meet(apart, distance, travel, margin) & ~(inside & lanes_less(facing, lanes_splat(0)));
    for (unsigned lanes = lanes_bits(near) & ((1U << batch->count) - 1); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const ContactFace *face = &other->surface->mesh.faces[batch->second[lane]];
        HalfLanes direction = lane_of(apart, lane) / distance[lane];
        float length = distance[lane];
        const SurfacePoint vertex = {{batch->first[lane]}, {1}, 1};
        SurfacePoint place = {
            {face->corners[0], face->corners[1], face->corners[2]}, {first_weight[lane], at.u[lane], at.v[lane]}, 3};
        if ((!inside[lane] && !settle_on_rim(other, face, &place, direction,
                                             pair->is_pressed ? PRESSED_CONE_TOLERANCE : CONE_TOLERANCE)) ||
            !vertex_faces(own, vertex.vertices[0], -direction))
            continue;
        if (!inside[lane] && pair->collider && (reversed || face_is_triangle(face)))
            level(mean_normal(&pair->b, face, reversed ? &vertex : &place), &direction, &length);
        add_contact(findings, pair, reversed ? &place : &vertex, reversed ? &vertex : &place,
                    reversed ? -direction : direction, length);
    }
}

static SurfacePoint on_edge(const SurfaceView *view, int index, float share)
{
    const int32_t *ends = view->surface->mesh.edges[index].ends;
    return (SurfacePoint){{ends[0], ends[1]}, {1 - share, share}, 2};
}

static void test_edges(const SurfacePair *pair, const TestBatch *batch, Findings *findings)
{
    const Vertices a = gather_end(&pair->a, batch->first, 0), b = gather_end(&pair->a, batch->first, 1);
    const Vertices c = gather_end(&pair->b, batch->second, 0), d = gather_end(&pair->b, batch->second, 1);
    const Lanes3 offset = lanes3_sub(a.place, c.place), ab = lanes3_sub(b.place, a.place),
                 cd = lanes3_sub(d.place, c.place);
    LaneMask within;
    const Barycentric at = closest_on_lines(offset, ab, cd, PARALLEL_SINE, &within);
    if (!lanes_bits(within))
        return;
    const Lanes3 apart = lanes3_add(offset, lanes3_combine(ab, at.u, cd, -at.v));
    const Lanes3 travel =
        lanes3_add(lanes3_sub(a.travel, c.travel),
                   lanes3_combine(lanes3_sub(b.travel, a.travel), at.u, lanes3_sub(d.travel, c.travel), -at.v));
    const Lanes distance = lanes_sqrt(lanes3_dot(apart, apart));
    const Lanes margin = lanes_max(a.margin, b.margin) + lanes_max(c.margin, d.margin);
    const float tolerance = pair->is_pressed ? PRESSED_CONE_TOLERANCE : EDGE_CONE_TOLERANCE;
    const LaneMask near = within & may_meet(apart, distance, travel, margin);
    for (unsigned lanes = lanes_bits(near) & ((1U << batch->count) - 1); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes), first = batch->first[lane], second = batch->second[lane];
        const HalfLanes direction = lane_of(apart, lane) / distance[lane];
        if (!edge_is_nearest(&pair->a, first, -direction, tolerance) ||
            !edge_is_nearest(&pair->b, second, direction, tolerance))
            continue;
        const SurfacePoint on_a = on_edge(&pair->a, first, at.u[lane]), on_b = on_edge(&pair->b, second, at.v[lane]);
        add_contact(findings, pair, &on_a, &on_b, direction, distance[lane]);
    }
}

static void test_crossings(const SurfacePair *pair, bool reversed, const TestBatch *batch, Findings *findings)
{
    const SurfaceView *own = reversed ? &pair->b : &pair->a, *other = reversed ? &pair->a : &pair->b;
    const Lanes3 start = gather_end(own, batch->first, 0).place, end = gather_end(own, batch->first, 1).place;
    const Lanes3 a = gather_corner(other, batch->second, 0).place, b = gather_corner(other, batch->second, 1).place;
    const Lanes3 c = gather_corner(other, batch->second, 2).place;
    Lanes t;
    LaneMask crosses;
    const Barycentric at = cross_triangle(lanes3_sub(start, a), lanes3_sub(end, start), lanes3_sub(b, a),
                                          lanes3_sub(c, a), COPLANAR_SINE, &t, &crosses);
    for (unsigned lanes = lanes_bits(crosses) & ((1U << batch->count) - 1); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        findings_add_crossing(
            findings, (Crossing){batch->first[lane], batch->second[lane], t[lane], at.u[lane], at.v[lane], !reversed});
    }
}

void KERNEL(feature_tests_run)(const SurfacePair *pair, FeatureTest test, TestQueue *queue, Findings *findings)
{
    for (int i = queue->count; i % LANE_COUNT != 0; i++)
        queue->first[i] = queue->second[i] = 0;
    for (int i = 0; i < queue->count; i += LANE_COUNT) {
        const TestBatch batch = {queue->first + i, queue->second + i, int_min(queue->count - i, LANE_COUNT)};
        if (test == TEST_EDGE_EDGE)
            test_edges(pair, &batch, findings);
        else if (test < TEST_EDGE_EDGE)
            test_vertices(pair, test == TEST_VERTEX_FACE_REVERSED, &batch, findings);
        else
            test_crossings(pair, test == TEST_EDGE_FACE_REVERSED, &batch, findings);
    }
    queue->count = 0;
}
