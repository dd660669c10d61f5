/* Fitting a surface's tree to its vertices; see contact_surface.h. */
#include "core/lanes_shuffle.h"
#include "sim/collision/contact_surface.h"

/* The least of each of eight x, y and z, with 0 for w. */
LANES_INLINE HalfLanes least_of(const Lanes values[3], Lanes less)
{
    const Quads q = quads_from_lanes3((Lanes3){values[0] - less, values[1] - less, values[2] - less});
    const Lanes pairs = lanes_min(lanes_min(q.a, q.b), lanes_min(q.c, q.d));
    return lanes_half(lanes_min(pairs, lanes_join(lanes_half(pairs, 1), lanes_half(pairs, 0))), 0);
}

LANES_INLINE HalfLanes greatest_of(const Lanes values[3], Lanes more)
{
    return 0 - least_of((Lanes[]){-values[0], -values[1], -values[2]}, more);
}

LANES_INLINE void bound_corners(const Lanes3 corners[3], Lanes low[3], Lanes high[3])
{
    low[0] = lanes_min(lanes_min(corners[0].x, corners[1].x), corners[2].x);
    low[1] = lanes_min(lanes_min(corners[0].y, corners[1].y), corners[2].y);
    low[2] = lanes_min(lanes_min(corners[0].z, corners[1].z), corners[2].z);
    high[0] = lanes_max(lanes_max(corners[0].x, corners[1].x), corners[2].x);
    high[1] = lanes_max(lanes_max(corners[0].y, corners[1].y), corners[2].y);
    high[2] = lanes_max(lanes_max(corners[0].z, corners[1].z), corners[2].z);
}

LANES_INLINE void store_row(MovingFace *faces, int row, Lanes3 vectors, Lanes w)
{
    const Quads quads = quads_transpose((Quads){vectors.x, vectors.y, vectors.z, w});
    quads_scatter((Float4 *)&faces->rows[row], (const int32_t[]){0, 4, 8, 12, 16, 20, 24, 28}, quads);
}

LANES_INLINE void store_drifts(MovingFace *faces, const Lanes3 travels[3], Lanes margin)
{
    const Lanes3 mean = lanes3_scale(lanes3_add(lanes3_add(travels[0], travels[1]), travels[2]), lanes_splat(1.0F / 3));
    Lanes square = lanes_splat(0);
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        const Lanes3 stray = lanes3_sub(travels[corner], mean);
        square = lanes_max(square, lanes3_dot(stray, stray));
    }
    store_row(faces, 3, mean, margin + lanes_sqrt(square));
}

static void fit_leaf(void *context, int leaf, MovingAabb *bounds)
{
    const ContactSurface *surface = context;
    MovingFace *faces = surface->moving_faces + (ptrdiff_t)leaf * LANE_COUNT;
    FaceBlock *block = &surface->blocks[leaf];
    Lanes3 starts[3], travels[3], ends[3];
    Lanes margin = lanes_splat(0);
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        const Lanes tags = lanes_load((const float *)surface->mesh.tags[leaf][corner]);
        const LaneMask indexes = (LaneMask)tags >> TAG_BITS;
        const int32_t *vertices = (const int32_t *)&indexes;
        const Quads from = quads_transpose(quads_gather((const Float4 *)surface->from, vertices));
        starts[corner] = (Lanes3){from.a, from.b, from.c};
        travels[corner] = quads_to_lanes3(quads_gather((const Float4 *)surface->travel, vertices));
        ends[corner] = lanes3_add(starts[corner], travels[corner]);
        margin = lanes_max(margin, from.d);
        store_row(faces, corner, starts[corner], tags);
    }
    bound_corners(starts, block->low[0], block->high[0]);
    bound_corners(ends, block->low[1], block->high[1]);
    block->margin = margin;
    store_drifts(faces, travels, margin);
    const Lanes3 normal = lanes3_cross(lanes3_sub(starts[1], starts[0]), lanes3_sub(starts[2], starts[0]));
    block->normal = lanes3_scale(normal, 1 / lanes3_length_above_zero(normal));
    *bounds = (MovingAabb){lanes_join(least_of(block->low[0], margin), least_of(block->low[1], margin)),
                           lanes_join(greatest_of(block->high[0], margin), greatest_of(block->high[1], margin))};
}

void KERNEL(contact_surface_fit)(ContactSurface *surface)
{
    KERNEL(aabb_tree_refit)(&surface->tree, 0, surface->tree.leaf_count, fit_leaf, surface);
}

void KERNEL(contact_surface_fit_branch)(ContactSurface *surface, AabbBranch branch)
{
    KERNEL(aabb_tree_refit_branch)(&surface->tree, branch, fit_leaf, surface);
}
