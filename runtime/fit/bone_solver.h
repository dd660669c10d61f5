/* The two steps that bone_fit.c alternates: the bones' transforms for given weights, and the weights for given
 * transforms. Each lane is one frame, and eight frames are a block. Lengths are in units of the mesh's size. */
#pragma once

#include "core/cpu.h"
#include "core/lanes.h"
#include "core/vec3.h"

enum { FIT_INFLUENCES = 4 };

/* A rigid transform of the rest shape. */
typedef struct BoneLanes {
    Lanes3 axes[3], origin;
    Lanes rotation[4]; /* the axes as a quaternion: x, y, z, w */
} BoneLanes;

typedef struct PointLanes {
    Lanes3 target;
    Lanes3 residual; /* the skinned point less the target */
    Lanes emphasis;  /* what its squared error counts for */
} PointLanes;

typedef struct BoneMember {
    int vertex;
    float weight;
} BoneMember;

typedef struct BoneSolver {
    int vertex_count, block_count, bone_count, bone_capacity;
    int block_stride;   /* only every so many blocks take part */
    Float3 *rest;       /* by vertex */
    PointLanes *points; /* [block][vertex] */
    BoneLanes *bones;   /* [block][bone_capacity] */
    uint16_t *joints;   /* [vertex][FIT_INFLUENCES], as are the weights */
    float *weights;
    /* The same weights by bone: those of bone b are from first_members[b] up to first_members[b + 1]. */
    BoneMember *members;
    int *first_members;
    Float3 *centres;      /* by bone: the middle of its vertices, at rest */
    float *vertex_errors; /* emphasised sums of squares, from bone_solver_weigh */
    float *block_errors;  /* plain sums of squares, from bone_solver_pose */
    float outlier_square; /* the squared error at which emphasis doubles */
} BoneSolver;

/* Gives each bone of a block in turn its best transform, `sweeps` times over, and updates the residuals and the
 * emphasis. `afresh` first fits each bone to its vertices as if there were no other. It touches only that block. */
KERNEL_DECLARE(void, bone_solver_pose, (const BoneSolver *solver, int block, int sweeps, bool afresh));

/* Improves one vertex's bones and weights. It goes by that vertex alone, so copies along a seam stay together. */
KERNEL_DECLARE(void, bone_solver_weigh, (const BoneSolver *solver, int vertex));

LANES_INLINE Lanes3 bone_lanes_point(const BoneLanes *bone, Float3 point)
{
    const Lanes3 xy = lanes3_add(lanes3_scale(bone->axes[0], lanes_splat(point.x)),
                                 lanes3_scale(bone->axes[1], lanes_splat(point.y)));
    return lanes3_add(xy, lanes3_add(lanes3_scale(bone->axes[2], lanes_splat(point.z)), bone->origin));
}
