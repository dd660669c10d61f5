/* A rig's bones as the pose kernels read them. The rig holds it, so a crowd has one. */
#pragma once

#include "anim/pose_block.h"
#include "core/hash.h"
#include "core/lanes_shuffle.h"

/* Matrices are multiplied out a window of this many bones at a time. */
enum { WINDOW_BONES = 8 * LANE_COUNT };

/* The three rows of eight bones' matrices in their parents' spaces. */
typedef struct LocalRows {
    Quads rows[3];
} LocalRows;

typedef struct BoneLink {
    int bone, parent;
    int local; /* where its first row is among the window's LocalRows, in half vectors */
    int depth; /* how many of its ancestors are in its window */
} BoneLink;

/* A zeroed one has no bones. */
typedef struct PoseLayout {
    Hash bone_names; /* equal for rigs that can share a clip's PoseTable */
    PoseBlock *rest;
    bool scaled;     /* some bone's scale at rest is not 1 */
    BoneLink *links; /* each window's in order of depth, so that neighbours seldom wait for one another's matrices */
    int block_capacity, link_capacity;
} PoseLayout;

/* Makes room for so many bones in all. The second then appends a bone, which is the next. */
bool pose_layout_reserve(PoseLayout *layout, int bone_count, Error *error);
void pose_layout_add(PoseLayout *layout, int bone, const char *name, int parent, Trs rest);

/* Frees the struct too. */
void pose_layout_free(PoseLayout *layout);
