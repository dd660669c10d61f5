/* Deals a body's springs into tiles, so that particles which are fetched once serve several constraints. A tile is a
 * triangle that shares no edge with another tile, or else one spring. Most springs of a mesh fall into triangles. */
#pragma once

#include "core/arena.h"
#include "sim/soft_body.h"

enum { TILE_SIDES = 3, TILE_CORNERS = 6, HINGE_CORNERS = 4 };

/* For each side, which of a tile's corners are its two ends, and then lie opposite it in the triangles on either hand.
 * A single spring is side 0. */
static const int side_corners[TILE_SIDES][HINGE_CORNERS] = {{0, 1, 2, 3}, {1, 2, 0, 4}, {2, 0, 1, 5}};

/* How many corners the springs of a tile touch; or its hinges. */
LANES_INLINE int tile_corner_count(int sides, bool bends)
{
    return (sides == 1 ? 2 : 3) * (bends ? 2 : 1);
}

typedef struct Tile {
    int32_t slots[TILE_CORNERS]; /* distinct, but that a corner which the mesh lacks repeats the first */
    int32_t springs[TILE_SIDES];
    int32_t triangles[TILE_SIDES][2]; /* the first two on each side; the second is -1 where there are fewer */
} Tile;

typedef struct Tiling {
    Tile *tiles; /* the triangles, then the single springs */
    int triangle_count, single_count;
} Tiling;

/* It follows from how the body is joined, and from nothing that can change. */
bool tiling_make(Tiling *tiling, const SoftBody *body, Arena *arena, Error *error);
