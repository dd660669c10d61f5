/* BVH has no standard, and Assimp reads one narrow form of it. This checks a file, and says it again in that form. */
#pragma once

#include "core/arena.h"
#include "core/buffer.h"

/* The text has one more root above the file's own, with no channels. Its other joints are named 0, 1, 2, ..., and each
 * has either no position channels or all three, beside three rotations. Zero it first; the caller frees the text. */
typedef struct TidyBvh {
    Buffer text;
    const char **names; /* the file's for those joints, in the arena; they may repeat, or be empty */
    int joint_count;
} TidyBvh;

/* Errors start with their line. */
bool bvh_tidy(Bytes source, TidyBvh *tidy, Arena *arena, Error *error);
