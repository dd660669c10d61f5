/* From pairs of faces whose bounds meet to the pairs of features that are worth an exact test. */
#pragma once

#include "sim/collision/feature_tests.h"

/* A face of surface `a` and one of `b` in each lane. Spare lanes hold valid faces too. */
typedef struct FacePairs {
    const int32_t *a, *b;
    int count; /* at most LANE_COUNT */
} FacePairs;

/* Adds to `queues`, which are by FeatureTest and must each have room for MOST_TESTS_ADDED. */
KERNEL_DECLARE(void, face_pairs_sift, (const SurfacePair *pair, FacePairs faces, unsigned wanted, TestQueue *queues));
