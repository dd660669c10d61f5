/* How a body with surface contact meets a sphere, a capsule, a box or the ground. Its vertices meet the exact shape.
 * Its edges and faces meet a small surface that stands for the shape: a capsule's axis, or a box's twelve triangles. */
#pragma once

#include "sim/collision/narrow_phase.h"
#include "sim/particles.h"

enum { BOX_CORNERS = 8, BOX_LEAVES = 2 };

/* A zeroed one is made on first use. */
typedef struct ShapeMeshes {
    ContactMesh segment, box;
} ShapeMeshes;

bool shape_meshes_prepare(ShapeMeshes *meshes, Error *error);
void shape_meshes_free(ShapeMeshes *meshes);

/* It points into itself, so it must stay where it was filled. */
typedef struct ShapeSurface {
    MovingFace moving_faces[BOX_LEAVES * LANE_COUNT];
    FaceBlock blocks[BOX_LEAVES];
    MovingAabb nodes[2 * BOX_LEAVES];
    HalfLanes from[BOX_CORNERS], travel[BOX_CORNERS];
    ContactSurface surface;
} ShapeSurface;

/* For a sphere, a capsule or a box, on its way between two poses. It is not yet fitted. */
void shape_surface_place(ShapeSurface *shape, const ShapeMeshes *meshes, const Collider *collider, ColliderPose from,
                         ColliderPose to);

/* Adds the contacts of a body's vertices with the pair's collider, whose rotation is given. The first of `margins` is
 * how far the vertices keep from it, and the second how far to search. */
KERNEL_DECLARE(void, shape_contacts,
               (const SurfacePair *pair, const ParticleBlock *blocks, int block_count, Quat rotation,
                const float margins[2], Findings *findings));
