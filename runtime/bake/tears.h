/* The springs of a body that have torn by some frame, as a set of vertex pairs. */
#pragma once

#include "bake/frame.h"

typedef struct Tears {
    const uint32_t *welds; /* or NULL */
    uint64_t *keys;        /* in order */
    int count;
} Tears;

/* With `welds` from mesh_weld, a tear is found from either side of a seam. */
bool tears_read(Tears *tears, const Frame *frame, const FrameObject *object, const uint32_t *welds, Arena *arena,
                Error *error);

/* Vertices count from 0, and come in either order. */
bool tears_hold(const Tears *tears, uint32_t a, uint32_t b);
