/* Most faces whose bounds meet are still apart. Three separating axes show which of their features are: each face's
 * normal, and the line between their middles. */
#include "sim/collision/face_pairs.h"

#include <endian.h>

#define EACH_CORNER(i) _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++)

/* m: a vertex that is no nearer to a plane is surely on that side of it. */
#define PLANE_ROUNDING 1e-6F

/* The rows of indexes that a face has. */
enum { CORNER = 0, EDGE = 3, FACE = 6, ROW_COUNT = 7 };

/* One face of each of eight pairs. Sets of lanes have a bit for each. Edge i lies opposite corner i. */
typedef struct Side {
    Vertices corners[3];
    LaneMask owned;
    LaneMask far_corners[3], far_edges[3]; /* from the other face, throughout */
    LaneMask aside[3];                     /* an edge that is on one side of the other face's plane at the start */
} Side;

LANES_INLINE void take_side(const SurfaceView *view, const int32_t *faces, Side *side, LaneMask rows[ROW_COUNT])
{
    _Static_assert(sizeof(ContactFace) == 2 * sizeof(Float4), "a face is loaded as two Float4s");
    int32_t at[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        at[lane] = 2 * faces[lane];
    const Quads corners = quads_transpose(quads_gather((const Float4 *)view->surface->mesh.faces, at));
    const Quads edges = quads_transpose(quads_gather((const Float4 *)view->surface->mesh.faces + 1, at));
    rows[CORNER] = (LaneMask)corners.a, rows[CORNER + 1] = (LaneMask)corners.b, rows[CORNER + 2] = (LaneMask)corners.c;
    rows[EDGE] = (LaneMask)edges.a, rows[EDGE + 1] = (LaneMask)edges.b, rows[EDGE + 2] = (LaneMask)edges.c;
    rows[FACE] = (LaneMask)lanes_load((const float *)faces);
    side->owned = (LaneMask)corners.d;
    EACH_CORNER(i)
    side->corners[i] = gather_corner(view, faces, i);
}

LANES_INLINE Lanes least(const Lanes values[3])
{
    return lanes_min(lanes_min(values[0], values[1]), values[2]);
}

LANES_INLINE Lanes greatest(const Lanes values[3])
{
    return lanes_max(lanes_max(values[0], values[1]), values[2]);
}

/* How far along an axis a face's corners are from some origin. */
typedef struct Heights {
    Lanes start[3], end[3];
} Heights;

LANES_INLINE Heights heights_of(const Side *side, Lanes3 origin, Lanes3 axis)
{
    Heights heights;
    EACH_CORNER(i)
    {
        heights.start[i] = lanes3_dot(lanes3_sub(side->corners[i].place, origin), axis);
        heights.end[i] = heights.start[i] + lanes3_dot(side->corners[i].travel, axis);
    }
    return heights;
}

LANES_INLINE void note_far(Side *side, const LaneMask corners[3])
{
    EACH_CORNER(i)
    {
        side->far_corners[i] |= corners[i];
        side->far_edges[i] |= corners[(i + 1) % 3] & corners[(i + 2) % 3];
    }
}

/* Notes what is above two heights, at the start and at the end; or below two. */
LANES_INLINE void note_above(Side *side, const Heights *heights, Lanes start, Lanes end)
{
    LaneMask far[3];
    EACH_CORNER(i)
    far[i] = lanes_less(start, heights->start[i]) & lanes_less(end, heights->end[i]);
    note_far(side, far);
}

LANES_INLINE void note_below(Side *side, const Heights *heights, Lanes start, Lanes end)
{
    LaneMask far[3];
    EACH_CORNER(i)
    far[i] = lanes_less(heights->start[i], start) & lanes_less(heights->end[i], end);
    note_far(side, far);
}

LANES_INLINE Lanes3 corner_sum(const Side *side)
{
    return lanes3_add(lanes3_add(side->corners[0].place, side->corners[1].place), side->corners[2].place);
}

LANES_INLINE void separate_by_middles(Side *a, Side *b, Lanes margin)
{
    const Lanes3 axis = lanes3_sub(corner_sum(b), corner_sum(a)), origin = a->corners[0].place;
    const Lanes room = margin * lanes3_length_above_zero(axis);
    const Heights low = heights_of(a, origin, axis), high = heights_of(b, origin, axis);
    note_below(a, &low, least(high.start) - room, least(high.end) - room);
    note_above(b, &high, greatest(low.start) + room, greatest(low.end) + room);
}

/* A face of no area has no plane, and separates nothing. */
LANES_INLINE void separate_by_plane(const Side *plane, Side *side, Lanes margin)
{
    const Lanes3 origin = plane->corners[0].place;
    const Lanes3 axis =
        lanes3_cross(lanes3_sub(plane->corners[1].place, origin), lanes3_sub(plane->corners[2].place, origin));
    const Lanes length = lanes3_length_above_zero(axis), room = margin * length, rounding = PLANE_ROUNDING * length;
    const Heights heights = heights_of(side, origin, axis);
    Lanes rises[3];
    EACH_CORNER(i)
    rises[i] = lanes3_dot(plane->corners[i].travel, axis);
    note_above(side, &heights, room, greatest(rises) + room);
    note_below(side, &heights, -room, least(rises) - room);
    EACH_CORNER(i)
    {
        const Lanes p = heights.start[(i + 1) % 3], q = heights.start[(i + 2) % 3];
        side->aside[i] = lanes_less(rounding, lanes_max(lanes_min(p, q), -lanes_max(p, q)));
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

LANES_INLINE Lanes margin_of(const Side *side)
{
    return lanes_max(lanes_max(side->corners[0].margin, side->corners[1].margin), side->corners[2].margin);
}

/* Every test that two faces may ask for, with the rows that its two features are in; b's rows follow a's. */
typedef struct Candidate {
    uint8_t test, first, second;
} Candidate;

enum { B = ROW_COUNT, A_CORNERS = 0, B_CORNERS = 3, A_EDGES = 6, B_EDGES = 9, EDGE_PAIRS = 12, CANDIDATE_ROOM = 24 };

#define THREE(test, first, second) {test, first, second}, {test, (first) + 1, second}, {test, (first) + 2, second}
static const Candidate candidates[CANDIDATE_ROOM] = {
    THREE(TEST_VERTEX_FACE, CORNER, B + FACE), THREE(TEST_VERTEX_FACE_REVERSED, B + CORNER, FACE),
    THREE(TEST_EDGE_FACE, EDGE, B + FACE),     THREE(TEST_EDGE_FACE_REVERSED, B + EDGE, FACE),
    THREE(TEST_EDGE_EDGE, EDGE, B + EDGE),     THREE(TEST_EDGE_EDGE, EDGE, B + EDGE + 1),
    THREE(TEST_EDGE_EDGE, EDGE, B + EDGE + 2),
};

/* `chosen` has a byte of lanes for each candidate. */
LANES_INLINE void enqueue(const uint8_t chosen[CANDIDATE_ROOM], int count, const LaneMask *rows, TestQueue *queues)
{
    const uint64_t present = ((1U << count) - 1) * UINT64_C(0x0101010101010101);
    for (int first = 0; first < CANDIDATE_ROOM; first += 8) {
        uint64_t bits;
        memcpy(&bits, chosen + first, sizeof bits);
        for (bits = le64toh(bits) & present; bits; bits &= bits - 1) {
            const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % LANE_COUNT;
            const Candidate candidate = candidates[first + bit / LANE_COUNT];
            TestQueue *queue = &queues[candidate.test];
            const int at = queue->count++;
            queue->first[at] = rows[candidate.first][lane];
            queue->second[at] = rows[candidate.second][lane];
        }
    }
}

void KERNEL(face_pairs_sift)(const SurfacePair *pair, FacePairs faces, unsigned wanted, TestQueue *queues)
{
    const LaneMask none = {0}, no_contacts = none - !(wanted & FIND_CONTACTS);
    const LaneMask no_crossings = none - !(wanted & FIND_CROSSINGS);
    const LaneMask is_self = none - (pair->a.surface == pair->b.surface), skips_points = none - (int)pair->skips_points;
    LaneMask rows[2 * ROW_COUNT];
    Side a, b;
    take_side(&pair->a, faces.a, &a, rows);
    take_side(&pair->b, faces.b, &b, rows + B);
    EACH_CORNER(i)
    a.far_corners[i] = a.far_edges[i] = b.far_corners[i] = b.far_edges[i] = none;
    const Lanes margin = margin_of(&a) + margin_of(&b);
    separate_by_middles(&a, &b, margin);
    separate_by_plane(&a, &b, margin);
    separate_by_plane(&b, &a, margin);

    /* Features that share a vertex are not tested. Two edges that share none may lie in faces that do. */
    LaneMask same[3][3], a_shared[3], b_shared[3], a_edges[3], b_edges[3];
    EACH_CORNER(i)
    EACH_CORNER(j)
    same[i][j] = same_indexes(rows[CORNER + i], rows[B + CORNER + j]) & is_self;
    EACH_CORNER(i)
    {
        a_shared[i] = same[i][0] | same[i][1] | same[i][2];
        b_shared[i] = same[0][i] | same[1][i] | same[2][i];
        a_edges[i] = has_bits(a.owned, OWNS_EDGE << i) & ~a.far_edges[i];
        b_edges[i] = has_bits(b.owned, OWNS_EDGE << i) & ~b.far_edges[i];
    }
    const LaneMask a_is_link = same_indexes(rows[CORNER + 1], rows[CORNER + 2]);
    const LaneMask b_is_link = same_indexes(rows[B + CORNER + 1], rows[B + CORNER + 2]);
    uint8_t chosen[CANDIDATE_ROOM] = {0};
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
    enqueue(chosen, faces.count, rows, queues);
}
