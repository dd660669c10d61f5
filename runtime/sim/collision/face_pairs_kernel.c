/* Most faces whose bounds meet are still apart. Three separating axes show which of their features are: each face's
 * normal, and the line between their middles. */
#include "core/lanes_shuffle.h"
#include "sim/collision/face_pairs.h"

#define EACH_CORNER(i) _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++)

/* m: a vertex that is no nearer to a plane is surely on that side of it. */
#define PLANE_ROUNDING 1e-6F

/* One face of each of eight pairs. Edge i lies opposite corner i. */
typedef struct Side {
    Lanes3 corners[3], drift;
    Lanes margin;
    LaneMask tags[3];
    LaneMask far_corners[3], far_edges[3]; /* from the other face, throughout */
    LaneMask aside[3];                     /* an edge that is on one side of the other face's plane at the start */
} Side;

LANES_INLINE Quads gather_row(const MovingFace *const faces[LANE_COUNT], int row)
{
    Lanes pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pairs[i] = lanes_join(faces[i]->rows[row], faces[i + 4]->rows[row]);
    return quads_transpose((Quads){pairs[0], pairs[1], pairs[2], pairs[3]});
}

LANES_INLINE void take_side(const ContactSurface *surface, const int32_t *indexes, Side *side)
{
    const MovingFace *faces[LANE_COUNT];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANE_COUNT; lane++)
        faces[lane] = &surface->moving_faces[indexes[lane]];
    EACH_CORNER(i)
    {
        const Quads corner = gather_row(faces, i);
        side->corners[i] = (Lanes3){corner.a, corner.b, corner.c};
        side->tags[i] = (LaneMask)corner.d;
        side->far_corners[i] = side->far_edges[i] = (LaneMask){0};
    }
    const Quads drift = gather_row(faces, 3);
    side->drift = (Lanes3){drift.a, drift.b, drift.c};
    side->margin = drift.d;
}

/* Returns how far a corner may then be from where it seems. Only a solid is seen over part of its span, and its margin
 * is all stray. */
LANES_INLINE Lanes see_side(const SurfaceView *view, Side *side)
{
    const Lanes3 shift = lanes3_add(lanes3_scale(side->drift, lanes_splat(view->start)),
                                    lanes3_splat(view->offset[0], view->offset[1], view->offset[2]));
    const Lanes doubt = side->margin * view->start;
    EACH_CORNER(i)
    side->corners[i] = lanes3_add(side->corners[i], shift);
    side->drift = lanes3_scale(side->drift, lanes_splat(view->length));
    side->margin *= view->start + view->length;
    return doubt;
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
LANES_INLINE void separate_by_plane(const Side *plane, Side *side, Lanes doubt)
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
        side->aside[i] = lanes_less(doubt * length, lanes_max(lanes_min(p, q), -lanes_max(p, q)));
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

LANES_INLINE LaneMask same_vertex(LaneMask a, LaneMask b)
{
    return same_indexes(a >> TAG_BITS, b >> TAG_BITS);
}

LANES_INLINE LaneMask tag_to_top(LaneMask tags, unsigned bit)
{
    typedef uint32_t Unsigned __attribute__((vector_size(sizeof(LaneMask))));
    return (LaneMask)((Unsigned)tags << __builtin_clz(bit));
}

/* Sets of lanes, a byte each: for a's three features and then b's, or for an edge of b and each of a's. */
typedef struct Choices {
    uint64_t corners, crossings, edges[3];
} Choices;

LANES_INLINE uint64_t in_byte(LaneMask lanes, int byte)
{
    return (uint64_t)lanes_bits(lanes) << 8 * byte;
}

/* Only a mask's top bits are read, so that is where an owner's bit is moved. Features that share a vertex are not
 * tested, but two edges that share none may lie in faces that do. */
LANES_INLINE Choices choose(const Side *a, const Side *b, bool is_self)
{
    LaneMask at_corner[3][3], a_shared[3], b_shared[3], a_edges[3], b_edges[3];
    EACH_CORNER(i)
    {
        EACH_CORNER(j)
        at_corner[i][j] = is_self ? same_vertex(a->tags[i], b->tags[j]) : (LaneMask){0};
        a_edges[i] = tag_to_top(a->tags[i], OWNS_EDGE) & ~a->far_edges[i];
        b_edges[i] = tag_to_top(b->tags[i], OWNS_EDGE) & ~b->far_edges[i];
    }
    EACH_CORNER(i)
    {
        a_shared[i] = at_corner[i][0] | at_corner[i][1] | at_corner[i][2];
        b_shared[i] = at_corner[0][i] | at_corner[1][i] | at_corner[2][i];
    }
    const LaneMask a_is_link = same_vertex(a->tags[1], a->tags[2]), b_is_link = same_vertex(b->tags[1], b->tags[2]);
    Choices choices = {0};
    EACH_CORNER(i)
    {
        const int p = (i + 1) % 3, q = (i + 2) % 3;
        choices.corners |= in_byte(tag_to_top(a->tags[i], OWNS_CORNER) & ~(a->far_corners[i] | a_shared[i]), i) |
                           in_byte(tag_to_top(b->tags[i], OWNS_CORNER) & ~(b->far_corners[i] | b_shared[i]), 3 + i);
        choices.crossings |= in_byte(a_edges[i] & ~(a->aside[i] | a_shared[p] | a_shared[q] | b_is_link), i) |
                             in_byte(b_edges[i] & ~(b->aside[i] | b_shared[p] | b_shared[q] | a_is_link), 3 + i);
        LaneMask at_edge[3];
        EACH_CORNER(j)
        at_edge[j] = at_corner[p][j] | at_corner[q][j];
        EACH_CORNER(j)
        choices.edges[j] |= in_byte(a_edges[i] & b_edges[j] & ~(at_edge[(j + 1) % 3] | at_edge[(j + 2) % 3]), i);
    }
    return choices;
}

LANES_INLINE void push(TestQueue *queue, int first, int second)
{
    const int at = queue->count++;
    queue->first[at] = first;
    queue->second[at] = second;
}

LANES_INLINE void enqueue(const SurfacePair *pair, FacePairs faces, Choices choices, unsigned wanted, TestQueue *queues)
{
    const ContactFace *meshes[] = {pair->a.surface->mesh.faces, pair->b.surface->mesh.faces};
    const int32_t *lists[] = {faces.a, faces.b};
    const uint64_t present = ((1U << faces.count) - 1) * UINT64_C(0x0101010101010101);
    for (uint64_t bits = wanted & FIND_CROSSINGS ? choices.crossings & present : 0; bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, side = bit >= 24;
        push(&queues[TEST_EDGE_FACE + side], meshes[side][lists[side][lane]].edges[bit / 8 - 3 * side],
             lists[!side][lane]);
    }
    if (!(wanted & FIND_CONTACTS))
        return;
    for (uint64_t bits = choices.corners & present << 24 * pair->skips_points; bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, side = bit >= 24;
        push(&queues[TEST_VERTEX_FACE + side], meshes[side][lists[side][lane]].corners[bit / 8 - 3 * side],
             lists[!side][lane]);
    }
    /* Eight of the nine bytes make one word, and one loop. */
    const uint64_t words[] = {choices.edges[0] | choices.edges[1] << 24 | choices.edges[2] << 48,
                              choices.edges[2] >> 16};
    for (unsigned word = 0; word < 2; word++)
        for (uint64_t bits = words[word] & present; bits; bits &= bits - 1) {
            const unsigned bit = (unsigned)__builtin_ctzll(bits), lane = bit % 8, byte = 8 * word + bit / 8;
            push(&queues[TEST_EDGE_EDGE], meshes[0][faces.a[lane]].edges[byte % 3],
                 meshes[1][faces.b[lane]].edges[byte / 3]);
        }
}

void KERNEL(face_pairs_sift)(const SurfacePair *pair, FacePairs faces, unsigned wanted, TestQueue *queues)
{
    Side a, b;
    take_side(pair->a.surface, faces.a, &a);
    take_side(pair->b.surface, faces.b, &b);
    const Lanes doubt = see_side(&pair->b, &b) + PLANE_ROUNDING;
    separate_by_middles(&a, &b);
    separate_by_plane(&a, &b, doubt);
    separate_by_plane(&b, &a, doubt);
    enqueue(pair, faces, pair->a.surface == pair->b.surface ? choose(&a, &b, true) : choose(&a, &b, false), wanted,
            queues);
}
