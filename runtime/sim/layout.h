/* A layout is one way to order a body's particles and solve its springs: chain.h, grid.h or network.h. */
#pragma once

#include "sim/substep.h"

/* Bodies of one layout that are solved as one: up to eight chains side by side, or a single body of any other. */
typedef struct BodyGroup {
    SoftBody *bodies[LANE_COUNT];
    int count;
} BodyGroup;

/* What one thread knows of a group during a step. */
typedef struct GroupRun {
    Forces forces;
    const BodyGroup *group;
    SimdPath simd;
    bool is_shared; /* between substeps, something besides the layout uses the particles in the bodies' blocks */
    bool is_first, is_last; /* the substep under way, in its slice */
    void *scratch;          /* of the layout's `scratch_size`, aligned for Lanes */
} GroupRun;

/* Functions marked optional may be NULL. */
typedef struct Layout {
    /* Takes the plan's memory, and cuts the body into partitions by its size alone. */
    bool (*prepare)(SoftBody *body, Error *error);
    /* Works out the springs' compliances for the plan's substep. */
    void (*tune)(SoftBody *body);

    /* Optional. How many substeps it needs for each of the world's. */
    int (*refinement)(const SoftBody *body, const WorldSettings *world);
    /* Optional. Whether two bodies may be in one group. */
    bool (*may_group)(const SoftBody *a, const SoftBody *b);
    /* Optional. The bytes that a group with this body in it needs during a step. */
    size_t (*scratch_size)(const SoftBody *body);

    /* The stages of a substep. `solve_partition` predicts, and solves the constraints within one partition.
     * `solve_seams` (optional) solves what joins the partitions from `first` up to `end` to those before; one thread
     * has `first` at 0. `update_velocities` (optional) applies the tethers and turns the corrections into velocity. */
    void (*solve_partition)(const GroupRun *run, int partition);
    void (*solve_seams)(const GroupRun *run, int first, int end);
    void (*update_velocities)(const GroupRun *run, int partition);

    /* Optional. Before each slice, which starts at substep `first`; and after it. */
    void (*begin_slice)(SoftBody *body, const Schedule *schedule, int64_t first);
    void (*end_slice)(SoftBody *body);
    /* Optional. Breaks what would still span the gap that a torn structural spring leaves. */
    void (*tear_across)(SoftBody *body, int spring);
    /* Optional. Sums each particle's axis for the air in its own way, or returns false for the triangles' normals. */
    bool (*sum_air_axes)(const SoftBody *body, AirBlock *air, SimdPath simd);

    bool is_line; /* it is a line for the air, and each of its particles costs the solver a whole block */
} Layout;
