/* Forward kinematics: a pose's matrices in model space. */
#include "anim/pose_kernel.h"

#include "anim/prefetch.h"
#include "anim/quat_lanes.h"

LANES_INLINE void put_local_rows(LocalRows *local, const PoseBlock *block, Lanes3 s)
{
    const Lanes4 q = lanes4_at(block->rows + POSE_ROTATION);
    const Lanes3 t = lanes3_at(block->rows + POSE_POSITION);
    const Lanes x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    const Lanes xx = q.x * x2, yy = q.y * y2, zz = q.z * z2, xy = q.x * y2, xz = q.x * z2, yz = q.y * z2;
    const Lanes wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
    local->rows[0] = quads_transpose((Quads){(1 - (yy + zz)) * s.x, (xy - wz) * s.y, (xz + wy) * s.z, t.x});
    local->rows[1] = quads_transpose((Quads){(xy + wz) * s.x, (1 - (xx + zz)) * s.y, (yz - wx) * s.z, t.y});
    local->rows[2] = quads_transpose((Quads){(xz - wy) * s.x, (yz + wx) * s.y, (1 - (xx + yy)) * s.z, t.z});
}

/* Puts a local matrix under its parent's: two rows in one vector, then the third. Adding -0 changes no bit of an axis.
 */
LANES_INLINE void multiply_under(BoneMatrix *matrix, const BoneMatrix *parent, const HalfLanes *local)
{
    enum { ROW = sizeof(Quads) / sizeof(HalfLanes) };
    const Lanes x = lanes_join(local[0], local[0]), y = lanes_join(local[ROW], local[ROW]);
    const Lanes z = lanes_join(local[ROW + ROW], local[ROW + ROW]), nothing = lanes_splat(-0.0F);
    const Lanes upper = lanes_load((const float *)parent->rows);
    const float *lower = (const float *)&parent->rows[2];
    lanes_store((float *)matrix->rows,
                ((LANES_SHUFFLE(upper, upper, 0, 0, 0, 0) * x + LANES_SHUFFLE(upper, upper, 1, 1, 1, 1) * y) +
                 LANES_SHUFFLE(upper, upper, 2, 2, 2, 2) * z) +
                    LANES_SHUFFLE(nothing, upper, 0, 1, 2, 7));
    matrix->rows[2] = ((lower[0] * lanes_half(x, 0) + lower[1] * lanes_half(y, 0)) + lower[2] * lanes_half(z, 0)) +
                      HALF_PICK(lanes_half(nothing, 0), parent->rows[2], 0, 1, 2, 7);
}

/* A bone depends on its parent, so the products cannot be spread over lanes; each is vectorised by row instead. */
void KERNEL(blocks_to_matrices)(BoneMatrix *matrices, const PoseBlock *pose, const BoneLink *links, int first_block,
                                int bone_count, bool scales)
{
    const int first = first_block * LANE_COUNT;
    for (int window = first - first % WINDOW_BONES; window < bone_count; window += WINDOW_BONES) {
        const int end = int_min(window + WINDOW_BONES, bone_count);
        LocalRows locals[WINDOW_BONES / LANE_COUNT];
        for (int bone = int_max(window, first); bone < end; bone += LANE_COUNT) {
            const PoseBlock *block = pose + bone / LANE_COUNT;
            prefetch(matrices + bone, LANE_COUNT * sizeof(BoneMatrix)); /* they arrive while the locals are made */
            LocalRows *local = locals + (bone - window) / LANE_COUNT;
            if (scales)
                put_local_rows(local, block, lanes3_at(block->rows + POSE_SCALE));
            else
                put_local_rows(local, block, lanes3_splat(1, 1, 1));
        }
        for (const BoneLink *link = links + window; link < links + end; link++)
            if (link->bone >= first)
                multiply_under(&matrices[link->bone],
                               link->parent == NO_BONE ? &bone_matrix_identity : &matrices[link->parent],
                               (const HalfLanes *)locals + link->local);
    }
}
