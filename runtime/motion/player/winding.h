/* Keeps a cross-fade on one arc. A blend of two rotations takes the shorter way round, which changes sides when they
 * come to be half a turn apart. So while a fade lasts, the turn between them is unwrapped from one pose to the next,
 * and a bone whose turn has grown past a half is blended again, the long way. */
#pragma once

#include "anim/skeleton.h"
#include "core/arena.h"

/* What is remembered of a clip that is fading out: bone B's turn from the blend before it is `turns[B * stride]`, as a
 * rotation vector, or zero while that is small. `turns` is NULL for a clip that is not fading out. */
typedef struct Winding {
    Vec3 *turns;
    size_t stride;
} Winding;

/* As skeleton_mix, with a Winding for each sample. The arena is for temporary use. */
bool winding_mix(Skeleton *skeleton, const ClipSample *samples, const Winding *windings, int count, Arena *arena,
                 Error *error);
