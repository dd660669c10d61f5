/* Exact tests of pairs of features, which the narrow phase queues up so that they go eight at a time. */
#pragma once

#include "core/lanes_shuffle.h"
#include "sim/collision/narrow_phase.h"

/* The first feature of a test is on surface `a`, or on `b` for the reversed ones. */
typedef enum FeatureTest {
    TEST_VERTEX_FACE,
    TEST_VERTEX_FACE_REVERSED,
    TEST_EDGE_EDGE,
    TEST_EDGE_FACE, /* for crossings */
    TEST_EDGE_FACE_REVERSED,
    FEATURE_TEST_COUNT,
} FeatureTest;

/* A queue is run once it has so many. Eight pairs of faces add at most nine tests each. */
enum { QUEUED_TESTS = 128, MOST_TESTS_ADDED = 9 * LANE_COUNT, QUEUE_ROOM = QUEUED_TESTS + MOST_TESTS_ADDED };

typedef struct TestQueue {
    int32_t first[QUEUE_ROOM], second[QUEUE_ROOM]; /* indexes of vertices, edges or faces */
    int count;
} TestQueue;

/* Runs those that are queued, and empties the queue. */
KERNEL_DECLARE(void, feature_tests_run,
               (const SurfacePair *pair, FeatureTest test, TestQueue *queue, Findings *findings));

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
