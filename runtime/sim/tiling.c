/* Triangles are taken in breadth-first order, which picks every other one wherever the mesh allows it. */
#include "sim/tiling.h"

#include "core/random.h"

enum { NONE = -1 };

typedef struct Edge {
    int32_t triangles[2], opposite[2]; /* the first two that have it, and their other corners */
    int32_t owner;                     /* the triangle whose tile it is in */
} Edge;

static void list_edges(const SoftBody *body, Edge *edges)
{
    for (int i = 0; i < body->shape.spring_count; i++)
        edges[i] = (Edge){.triangles = {NONE, NONE}, .owner = NONE};
    for (int i = 0; i < body->shape.triangle_count; i++)
        for (int corner = 0; corner < 3; corner++) {
            Edge *edge = &edges[body->triangles[i].springs[corner]];
            const int hand = edge->triangles[0] != NONE, opposite = body->triangles[i].slots[corner];
            if (edge->triangles[hand] == NONE && !(hand && edge->opposite[0] == opposite)) {
                edge->triangles[hand] = i;
                edge->opposite[hand] = opposite;
            }
        }
}

static Tile single_tile(const SoftBody *body, const Edge *edges, int spring)
{
    const Edge *edge = &edges[spring];
    const int a = body->springs[spring].a;
    const bool is_hinge = edge->triangles[1] != NONE;
    return (Tile){
        .slots = {a, body->springs[spring].b, is_hinge ? edge->opposite[0] : a, is_hinge ? edge->opposite[1] : a},
        .springs = {spring},
        .triangles = {{edge->triangles[0], edge->triangles[1]}}};
}

/* A constraint pushes on those that are solved after it more than they push back. If all triangles went round the same
 * way, that would add up across a regular mesh, and stiff cloth would flutter by itself. */
static Triangle shuffled(const Triangle *triangle, int index)
{
    Random random = random_start((uint64_t)index, 0);
    const int order = (int)random_integer(&random, 0, 5), first = order / 2, step = 1 + order % 2;
    Triangle turned;
    for (int i = 0; i < 3; i++) {
        turned.slots[i] = triangle->slots[(first + i * step) % 3];
        turned.springs[i] = triangle->springs[(first + i * step) % 3];
    }
    return turned;
}

/* False where it is a third triangle on an edge, or two of its neighbours share their far corner. */
static bool triangle_tile(const SoftBody *body, const Edge *edges, int index, Tile *tile)
{
    const Triangle triangle = shuffled(&body->triangles[index], index);
    memcpy(tile->slots, triangle.slots, sizeof triangle.slots);
    for (int side = 0; side < TILE_SIDES; side++) {
        tile->springs[side] = triangle.springs[side_corners[side][2]];
        const Edge *edge = &edges[tile->springs[side]];
        const int own = edge->triangles[1] == index, far = side_corners[side][3];
        if (edge->triangles[own] != index)
            return false;
        memcpy(tile->triangles[side], edge->triangles, sizeof edge->triangles);
        tile->slots[far] = edge->triangles[1] != NONE ? edge->opposite[!own] : tile->slots[0];
        for (int before = 3; before < far; before++)
            if (edge->triangles[1] != NONE && tile->triangles[before - 3][1] != NONE &&
                tile->slots[before] == tile->slots[far])
                return false;
    }
    return true;
}

static bool take_triangle(const SoftBody *body, Edge *edges, int index)
{
    const int32_t *springs = body->triangles[index].springs;
    Tile tile;
    if (edges[springs[0]].owner != NONE || edges[springs[1]].owner != NONE || edges[springs[2]].owner != NONE ||
        !triangle_tile(body, edges, index, &tile))
        return false;
    edges[springs[0]].owner = edges[springs[1]].owner = edges[springs[2]].owner = index;
    return true;
}

/* Returns how many it took. `queue` and `is_seen` have an item for each triangle. */
static int take_triangles(const SoftBody *body, Edge *edges, int32_t *queue, bool *is_seen)
{
    int taken = 0, queued = 0;
    for (int seed = 0, next = 0; seed < body->shape.triangle_count; seed++) {
        if (!is_seen[seed])
            queue[queued++] = seed;
        is_seen[seed] = true;
        for (; next < queued; next++) {
            taken += take_triangle(body, edges, queue[next]);
            for (int i = 0; i < 2 * TILE_SIDES; i++) {
                const int neighbour = edges[body->triangles[queue[next]].springs[i / 2]].triangles[i % 2];
                if (neighbour != NONE && !is_seen[neighbour]) {
                    is_seen[neighbour] = true;
                    queue[queued++] = neighbour;
                }
            }
        }
    }
    return taken;
}

bool tiling_make(Tiling *tiling, const SoftBody *body, Arena *arena, Error *error)
{
    const SoftBodyShape *shape = &body->shape;
    Edge *edges = ARENA_NEW(arena, Edge, shape->spring_count, error);
    int32_t *queue = edges ? ARENA_NEW(arena, int32_t, shape->triangle_count, error) : NULL;
    bool *is_seen = queue ? ARENA_NEW(arena, bool, shape->triangle_count, error) : NULL;
    if (!is_seen)
        return false;
    list_edges(body, edges);
    tiling->triangle_count = take_triangles(body, edges, queue, is_seen);
    tiling->single_count = shape->spring_count - TILE_SIDES * tiling->triangle_count;
    if (!(tiling->tiles = ARENA_NEW(arena, Tile, tiling->triangle_count + tiling->single_count, error)))
        return false;
    /* In the order of the springs, which is that of the slots. */
    Tile *triangle = tiling->tiles, *single = tiling->tiles + tiling->triangle_count;
    for (int i = 0; i < shape->spring_count; i++)
        if (edges[i].owner == NONE)
            *single++ = single_tile(body, edges, i);
        else if (body->triangles[edges[i].owner].springs[0] == i)
            triangle_tile(body, edges, edges[i].owner, triangle++);
    return true;
}
