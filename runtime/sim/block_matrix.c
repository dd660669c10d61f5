#include "sim/block_matrix.h"

#include "core/memory.h"

#include <limits.h>

enum { MOST_UPDATES = 1 << 22 }; /* products of blocks in a solve */

typedef struct MatrixEntry {
    MatrixBlock block; /* in the rows of `node` */
    int node;
} MatrixEntry;

/* An item of a node's list in the elimination graph. */
typedef struct Neighbour {
    int node, next;
} Neighbour;

static bool add_neighbour(BlockMatrix *matrix, int node, int other, Error *error)
{
    if (!RESERVE(matrix->neighbours, matrix->neighbour_capacity, matrix->neighbour_count + 1, error))
        return false;
    MatrixNode *own = &matrix->nodes[node];
    matrix->neighbours[matrix->neighbour_count] = (Neighbour){other, own->neighbours};
    own->neighbours = matrix->neighbour_count++;
    own->degree++;
    return true;
}

/* Drops from its list the nodes that are eliminated or repeated, and marks the rest with a number of its own. */
static void mark_neighbours(BlockMatrix *matrix, int node, int mark)
{
    MatrixNode *own = &matrix->nodes[node];
    own->degree = 0;
    own->mark = mark;
    for (int *link = &own->neighbours; *link >= 0;) {
        Neighbour *neighbour = &matrix->neighbours[*link];
        MatrixNode *other = &matrix->nodes[neighbour->node];
        if (other->rank >= 0 || other->mark == mark) {
            *link = neighbour->next;
            continue;
        }
        other->mark = mark;
        own->degree++;
        link = &neighbour->next;
    }
}

/* Its neighbours become its entries, and neighbours of one another. */
static bool eliminate(BlockMatrix *matrix, int node, int rank, int *mark, Error *error)
{
    MatrixNode *own = &matrix->nodes[node];
    mark_neighbours(matrix, node, ++*mark);
    const int64_t updates = matrix->update_count + (int64_t)own->degree * (own->degree - 1) / 2;
    if (updates > MOST_UPDATES)
        return error_set(error, "the ties make too dense a net to solve; use fewer, or make the net a cloth");
    if (!RESERVE(matrix->entries, matrix->entry_capacity, matrix->entry_count + own->degree, error))
        return false;
    matrix->update_count = (int)updates;
    matrix->order[own->rank = rank] = node;
    own->first = matrix->entry_count;
    for (int link = own->neighbours; link >= 0; link = matrix->neighbours[link].next)
        matrix->entries[matrix->entry_count++].node = matrix->neighbours[link].node;
    own->end = matrix->entry_count;
    for (int i = own->first; i < own->end; i++) {
        const int near = matrix->entries[i].node;
        if (own->degree == 1) {
            matrix->nodes[near].degree--;
            continue;
        }
        mark_neighbours(matrix, near, ++*mark);
        for (int j = own->first; j < own->end; j++)
            if (matrix->nodes[matrix->entries[j].node].mark != *mark &&
                !add_neighbour(matrix, near, matrix->entries[j].node, error))
                return false;
    }
    return true;
}

/* Each pass takes every node of the least degree that was left, or of two, which never makes a list longer. */
static bool choose_order(BlockMatrix *matrix, Error *error)
{
    int mark = 0;
    for (int node = 0; node < matrix->node_count; node++)
        mark_neighbours(matrix, node, ++mark);
    for (int rank = 0, limit = 1; rank < matrix->node_count;) {
        for (int node = 0; node < matrix->node_count; node++)
            if (matrix->nodes[node].rank < 0 && matrix->nodes[node].degree <= limit &&
                !eliminate(matrix, node, rank++, &mark, error))
                return false;
        limit = INT_MAX;
        for (const MatrixNode *node = matrix->nodes; node < matrix->nodes + matrix->node_count; node++)
            limit = node->rank < 0 ? int_min(limit, int_max(node->degree, 2)) : limit;
    }
    return true;
}

int block_matrix_find(const BlockMatrix *matrix, NodePair pair)
{
    const bool a_is_first = matrix->nodes[pair.a].rank < matrix->nodes[pair.b].rank;
    int entry = matrix->nodes[a_is_first ? pair.a : pair.b].first;
    while (matrix->entries[entry].node != (a_is_first ? pair.b : pair.a))
        entry++;
    return entry;
}

bool block_matrix_analyze(BlockMatrix *matrix, int node_count, const NodePair *pairs, int pair_count, Error *error)
{
    matrix->node_count = matrix->entry_count = matrix->update_count = matrix->neighbour_count = 0;
    if (!RESERVE(matrix->nodes, matrix->node_capacity, node_count, error) ||
        !RESERVE(matrix->order, matrix->order_capacity, node_count, error))
        return false;
    while (matrix->node_count < node_count)
        matrix->nodes[matrix->node_count++] = (MatrixNode){.rank = -1, .neighbours = -1};
    for (int i = 0; i < pair_count; i++)
        if (!add_neighbour(matrix, pairs[i].a, pairs[i].b, error) ||
            !add_neighbour(matrix, pairs[i].b, pairs[i].a, error))
            return false;
    if (!choose_order(matrix, error) || !RESERVE(matrix->updates, matrix->update_capacity, matrix->update_count, error))
        return false;
    for (int rank = 0, update = 0; rank < node_count; rank++) {
        const MatrixNode *node = &matrix->nodes[matrix->order[rank]];
        for (int i = node->first; i < node->end; i++)
            for (int j = node->first; j < i; j++)
                matrix->updates[update++] =
                    block_matrix_find(matrix, (NodePair){matrix->entries[i].node, matrix->entries[j].node});
    }
    return true;
}

void block_matrix_free(BlockMatrix *matrix)
{
    free(matrix->nodes);
    free(matrix->order);
    free(matrix->entries);
    free(matrix->updates);
    free(matrix->neighbours);
    *matrix = (BlockMatrix){0};
}

void block_matrix_clear(BlockMatrix *matrix)
{
    for (int i = 0; i < matrix->node_count; i++) {
        matrix->nodes[i].diagonal = (Symmetric){0};
        matrix->nodes[i].value = (Vec3){0};
    }
    for (int i = 0; i < matrix->entry_count; i++)
        matrix->entries[i].block = (MatrixBlock){0};
}

void block_matrix_add(BlockMatrix *matrix, int entry, NodePair pair, const MatrixBlock *block)
{
    MatrixEntry *to = &matrix->entries[entry];
    const Vec3 *r = block->rows;
    const MatrixBlock turned =
        to->node == pair.a
            ? *block
            : (MatrixBlock){{{r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}}};
    for (int i = 0; i < 3; i++)
        to->block.rows[i] = vec3_add(to->block.rows[i], turned.rows[i]);
}

/* In place: the reciprocals of D on the diagonal, and L off it. An explicit inverse would lose twice the digits, which
 * a stiff link on a light particle cannot spare. */
static inline void factor(Symmetric *m)
{
    const double first = 1 / m->xx, xy = m->xy * first, xz = m->xz * first;
    const double second = 1 / (m->yy - xy * m->xy), left = m->yz - xy * m->xz, yz = left * second;
    *m = (Symmetric){first, second, 1 / (m->zz - xz * m->xz - yz * left), xy, xz, yz};
}

static inline Vec3 substitute_forward(const Symmetric *factors, Vec3 v)
{
    const double y = v.y - factors->xy * v.x;
    return (Vec3){v.x, y, v.z - factors->xz * v.x - factors->yz * y};
}

static inline Vec3 divide_by_pivots(const Symmetric *factors, Vec3 v)
{
    return (Vec3){v.x * factors->xx, v.y * factors->yy, v.z * factors->zz};
}

/* Returns the next node's updates. */
static const int *eliminate_node(BlockMatrix *matrix, MatrixNode *node, const int *updates)
{
    factor(&node->diagonal);
    const Symmetric factors = node->diagonal;
    node->value = substitute_forward(&factors, node->value);
    for (MatrixEntry *entry = &matrix->entries[node->first]; entry < &matrix->entries[node->end]; entry++) {
        MatrixBlock scaled;
        for (int i = 0; i < 3; i++) {
            entry->block.rows[i] = substitute_forward(&factors, entry->block.rows[i]);
            scaled.rows[i] = vec3_scale(divide_by_pivots(&factors, entry->block.rows[i]), -1);
        }
        MatrixNode *later = &matrix->nodes[entry->node];
        const Vec3 *a = scaled.rows, *b = entry->block.rows;
        later->value = vec3_add(later->value, block_apply(&scaled, node->value));
        later->diagonal = symmetric_add(later->diagonal,
                                        (Symmetric){vec3_dot(a[0], b[0]), vec3_dot(a[1], b[1]), vec3_dot(a[2], b[2]),
                                                    vec3_dot(a[0], b[1]), vec3_dot(a[0], b[2]), vec3_dot(a[1], b[2])});
        for (const MatrixEntry *other = &matrix->entries[node->first]; other < entry; other++) {
            const MatrixBlock product = {
                {block_apply(&other->block, a[0]), block_apply(&other->block, a[1]), block_apply(&other->block, a[2])}};
            block_matrix_add(matrix, *updates++, (NodePair){entry->node, other->node}, &product);
        }
    }
    return updates;
}

static void substitute_back(const BlockMatrix *matrix, MatrixNode *node)
{
    Vec3 v = node->value;
    for (const MatrixEntry *entry = &matrix->entries[node->first]; entry < &matrix->entries[node->end]; entry++) {
        const Vec3 known = matrix->nodes[entry->node].value, *rows = entry->block.rows;
        v = vec3_sub(
            v, vec3_add_scaled(vec3_add_scaled(vec3_scale(rows[0], known.x), rows[1], known.y), rows[2], known.z));
    }
    const Symmetric *factors = &node->diagonal;
    v = divide_by_pivots(factors, v);
    v.y -= factors->yz * v.z;
    v.x -= factors->xy * v.y + factors->xz * v.z;
    node->value = v;
}

void block_matrix_solve(BlockMatrix *matrix)
{
    const int *updates = matrix->updates;
    for (int rank = 0; rank < matrix->node_count; rank++)
        updates = eliminate_node(matrix, &matrix->nodes[matrix->order[rank]], updates);
    for (int rank = matrix->node_count - 1; rank >= 0; rank--)
        substitute_back(matrix, &matrix->nodes[matrix->order[rank]]);
}
