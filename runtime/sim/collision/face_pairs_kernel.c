/* Most faces whose bounds meet are still apart. Three separating axes show which of their features are: each face's
 * normal, and the line between their middles. */
#include "core/lanes_shuffle.h"
#include "sim/collision/face_pairs.h"

#include <endian.h>

#define EACH_CORNER(i) _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++)
#define EACH_LANE(i) _Pragma("GCC unroll 8") for (int i = 0; i < LANE_COUNT; i++)

/* m: a vertex that is no nearer to a plane is surely on that side of it. */
#define PLANE_ROUNDING 1e-6F

/* One face of each of eight pairs. Edge i lies opposite corner i. */
typedef struct Side {
    Lanes3 corners[3], drift;
    Lanes margin;
    LaneMask indexes[3], owned;
    LaneMask far_corners[3], far_edges[3]; /* from the other face, throughout */
    LaneMask aside[3];                     /* an edge that is on one side of the other face's plane at the start */
} Side;

LANES_INLINE Lanes3 gather_vectors(const HalfLanes *vectors, const int32_t at[LANE_COUNT])
{
    return quads_to_lanes3(quads_gather((const Float4 *)vectors, at));
}

/* The view's start and offset are left to see_side. */
LANES_INLINE void take_side(const SurfaceView *view, const int32_t *faces, Side *side)
{
    _Static_assert(sizeof(ContactFace) == 2 * sizeof(Float4), "a face's corners are loaded as a Float4");
    const ContactSurface *surface = view->surface;
    int32_t at[LANE_COUNT];
    EACH_LANE(lane)
    at[lane] = 2 * faces[lane];
    const Quads corners = quads_transpose(quads_gather((const Float4 *)surface->mesh.faces, at));
    const Quads drifts = quads_transpose(quads_gather((const Float4 *)surface->drifts, faces));
    side->indexes[0] = (LaneMask)corners.a;
    side->indexes[1] = (LaneMask)corners.b;
    side->indexes[2] = (LaneMask)corners.c;
    side->owned = (LaneMask)corners.d;
    side->drift = (Lanes3){drifts.a, drifts.b, drifts.c};
    side->margin = drifts.d;
    EACH_CORNER(i)
    {
        EACH_LANE(lane)
        at[lane] = surface->mesh.faces[faces[lane]].corners[i];
        side->corners[i] = gather_vectors(surface->from, at);
        side->far_corners[i] = side->far_edges[i] = (LaneMask){0};
    }
}

/* Only a solid is seen over part of its span, and it has no margin of its own. */
LANES_INLINE void see_side(const SurfaceView *view, Side *side)
{
    const Lanes3 offset = lanes3_splat(view->offset[0], view->offset[1], view->offset[2]);
    EACH_CORNER(i)
    {
        const Lanes3 travel = gather_vectors(view->surface->travel, (const int32_t *)&side->indexes[i]);
        side->corners[i] =
            lanes3_add(lanes3_add(side->corners[i], lanes3_scale(travel, lanes_splat(view->start))), offset);
    }
    side->drift = lanes3_scale(side->drift, lanes_splat(view->length));
    side->margin *= view->length;
}

LANES_INLINE void measure_heights(const Side *side, Lanes3 origin, Lanes3 axis, Lanes heights[3])
{
    EACH_CORNER(i)
    heights[i] = lanes3_dot(lanes3_sub(side->corners[i], origin), axis);
}

/* Notes what is beyond a height: above it, or below. */
LANES_INLINE void note_far(Side *side, const Lanes heights[3], bool is_above, Lanes limit)
{
    LaneMask far[3];
    EACH_CORNER(i)
    far[i] = is_above ? lanes_less(limit, heights[i]) : lanes_less(heights[i], limit);
    EACH_CORNER(i)
    {
        side->far_corners[i] |= far[i];
        side->far_edges[i] |= far[(i + 1) % 3] & far[(i + 2) % 3];
    }
}

LANES_INLINE Lanes3 corner_sum(const Side *side)
{
    return lanes3_add(lanes3_add(side->corners[0], side->corners[1]), side->corners[2]);
}

LANES_INLINE void separate_by_middles(Side *a, Side *b)
{
    const Lanes3 axis = lanes3_sub(corner_sum(b), corner_sum(a));
    const Lanes approach = lanes_max(lanes3_dot(lanes3_sub(a->drift, b->drift), axis), lanes_splat(0));
    const Lanes room = (a->margin + b->margin) * lanes3_length_above_zero(axis) + approach;
    Lanes low[3], high[3];
    measure_heights(a, a->corners[0], axis, low);
    measure_heights(b, a->corners[0], axis, high);
    note_far(a, low, false, lanes_min(lanes_min(high[0], high[1]), high[2]) - room);
    note_far(b, high, true, lanes_max(lanes_max(low[0], low[1]), low[2]) + room);
}

/* A face of no area has no plane, and separates nothing. */
LANES_INLINE void separate_by_plane(const Side *plane, Side *side)
{
    const Lanes3 origin = plane->corners[0];
    const Lanes3 axis = lanes3_cross(lanes3_sub(plane->corners[1], origin), lanes3_sub(plane->corners[2], origin));
    const Lanes length = lanes3_length_above_zero(axis), room = (plane->margin + side->margin) * length;
    const Lanes rise = lanes3_dot(lanes3_sub(plane->drift, side->drift), axis);
    Lanes heights[3];
    measure_heights(side, origin, axis, heights);
    note_far(side, heights, true, lanes_max(rise, lanes_splat(0)) + room);
    note_far(side, heights, false, lanes_min(rise, lanes_splat(0)) - room);
    EACH_CORNER(i)
    {
        const Lanes p = heights[(i + 1) % 3], q = heights[(i + 2) % 3];
        side->aside[i] = lanes_less(PLANE_ROUNDING * length, lanes_max(lanes_min(p, q), -lanes_max(p, q)));
    }
}

LANES_INLINE LaneMask same_indexes(LaneMask a, LaneMask b)
{
#ifdef __AVX2__
    return a == b;
#else
    const LaneHalves p = {.mask = a}, q = {.mask = b};
    return (LaneHalves){.half_mask = {p.half_mask[0] == q.half_mask[0], p.half_mask[1] == q.half_mask[1]}}.mask;
#endif
}

LANES_INLINE LaneMask has_bits(LaneMask flags, int bits)
{
    return same_indexes(flags & bits, (LaneMask){0} + bits);
}

/* The tests that two faces may ask for come in threes. A byte of lanes chooses each. */
enum { A_CORNERS = 0, B_CORNERS = 3, A_EDGES = 6, B_EDGES = 9, EDGE_PAIRS = 12, CHOICE_ROOM = 28 };

LANES_INLINE void push(TestQueue *queue, int first, int second)
{
    const int at = queue->count++;
    queue->first[at] = first;
    queue->second[at] = second;
}

/* The lanes that are present, of `count` bytes. */
LANES_INLINE uint64_t choices_at(const uint8_t *chosen, int count, FacePairs faces)
{
    uint64_t bits;
    memcpy(&bits, chosen, sizeof bits);
    return le64toh(bits) & ((1U << faces.count) - 1) * (UINT64_C(0x0101010101010101) >> 8 * (8 - count));
}

LANES_INLINE void enqueue(const SurfacePair *pair, FacePairs faces, const uint8_t *chosen, TestQueue *queues)
{
    const ContactFace *meshes[] = {pair->a.surface->mesh.faces, pair->b.surface->mesh.faces};
    const int32_t *lists[] = {faces.a, faces.b};
    for (uint64_t bits = choices_at(chosen + A_CORNERS, 6, faces); bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, side = bit >= 24;
        push(&queues[TEST_VERTEX_FACE + side], meshes[side][lists[side][lane]].corners[bit / 8 - 3 * side],
             lists[!side][lane]);
    }
    for (uint64_t bits = choices_at(chosen + A_EDGES, 6, faces); bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, side = bit >= 24;
        push(&queues[TEST_EDGE_FACE + side], meshes[side][lists[side][lane]].edges[bit / 8 - 3 * side],
             lists[!side][lane]);
    }
    for (int first = 0; first < 9; first += 8)
        for (uint64_t bits = choices_at(chosen + EDGE_PAIRS + first, first ? 1 : 8, faces); bits; bits &= bits - 1) {
            const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, which = first + bit / 8;
            push(&queues[TEST_EDGE_EDGE], meshes[0][faces.a[lane]].edges[which % 3],
                 meshes[1][faces.b[lane]].edges[which / 3]);
        }
}

void KERNEL(face_pairs_sift)(const SurfacePair *pair, FacePairs faces, unsigned wanted, TestQueue *queues)
{
    const LaneMask none = {0}, no_contacts = none - !(wanted & FIND_CONTACTS);
    const LaneMask no_crossings = none - !(wanted & FIND_CROSSINGS);
    const LaneMask is_self = none - (pair->a.surface == pair->b.surface), skips_points = none - (int)pair->skips_points;
    Side a, b;
    take_side(&pair->a, faces.a, &a);
    take_side(&pair->b, faces.b, &b);
    if (pair->a.surface != pair->b.surface)
        see_side(&pair->b, &b);
    separate_by_middles(&a, &b);
    separate_by_plane(&a, &b);
    separate_by_plane(&b, &a);

    /* Features that share a vertex are not tested. Two edges that share none may lie in faces that do. */
    LaneMask same[3][3], a_shared[3], b_shared[3], a_edges[3], b_edges[3];
    EACH_CORNER(i)
    EACH_CORNER(j)
    same[i][j] = same_indexes(a.indexes[i], b.indexes[j]) & is_self;
    EACH_CORNER(i)
    {
        a_shared[i] = same[i][0] | same[i][1] | same[i][2];
        b_shared[i] = same[0][i] | same[1][i] | same[2][i];
        a_edges[i] = has_bits(a.owned, OWNS_EDGE << i) & ~a.far_edges[i];
        b_edges[i] = has_bits(b.owned, OWNS_EDGE << i) & ~b.far_edges[i];
    }
    const LaneMask a_is_link = same_indexes(a.indexes[1], a.indexes[2]);
    const LaneMask b_is_link = same_indexes(b.indexes[1], b.indexes[2]);
    uint8_t chosen[CHOICE_ROOM] = {0};
    EACH_CORNER(i)
    {
        const int p = (i + 1) % 3, q = (i + 2) % 3;
        chosen[A_CORNERS + i] = (uint8_t)lanes_bits(has_bits(a.owned, OWNS_CORNER << i) &
                                                    ~(a.far_corners[i] | a_shared[i] | no_contacts | skips_points));
        chosen[B_CORNERS + i] =
            (uint8_t)lanes_bits(has_bits(b.owned, OWNS_CORNER << i) & ~(b.far_corners[i] | b_shared[i] | no_contacts));
        chosen[A_EDGES + i] =
            (uint8_t)lanes_bits(a_edges[i] & ~(a.aside[i] | a_shared[p] | a_shared[q] | b_is_link | no_crossings));
        chosen[B_EDGES + i] =
            (uint8_t)lanes_bits(b_edges[i] & ~(b.aside[i] | b_shared[p] | b_shared[q] | a_is_link | no_crossings));
        EACH_CORNER(j)
        {
            const int r = (j + 1) % 3, s = (j + 2) % 3;
            const LaneMask touch = same[p][r] | same[p][s] | same[q][r] | same[q][s];
            chosen[EDGE_PAIRS + 3 * j + i] = (uint8_t)lanes_bits(a_edges[i] & b_edges[j] & ~(touch | no_contacts));
        }
    }
    enqueue(pair, faces, chosen, queues);
}
