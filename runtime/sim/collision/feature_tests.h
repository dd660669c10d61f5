/* Exact tests of pairs of features, which the narrow phase queues up so that they go eight at a time. */
#pragma once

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
