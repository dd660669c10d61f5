/* A sparse, symmetric, positive definite system of 3x3 blocks, solved directly as L D L^T. Nodes are eliminated in an
 * order of minimum degree, so chains and trees fill in nothing, and cost in proportion to their size. */
#pragma once

#include "core/error.h"
#include "sim/rigid/symmetric.h"

typedef struct MatrixBlock {
    Vec3 rows[3];
} MatrixBlock;

static inline Vec3 block_apply(const MatrixBlock *block, Vec3 v)
{
    return (Vec3){vec3_dot(block->rows[0], v), vec3_dot(block->rows[1], v), vec3_dot(block->rows[2], v)};
}

/* Two nodes with a block between them. */
typedef struct NodePair {
    int a, b;
} NodePair;

typedef struct MatrixNode {
    Symmetric diagonal;
    Vec3 value; /* the right-hand side, and then the solution */

    int rank;       /* its turn to be eliminated */
    int first, end; /* its entries, which join it to later nodes */
    int degree, neighbours, mark;
} MatrixNode;

/* A zeroed one is empty. It keeps its room. */
typedef struct BlockMatrix {
    MatrixNode *nodes;
    int *order;
    struct MatrixEntry *entries;
    int *updates; /* for each two entries of a node, the entry between their later nodes */
    struct Neighbour *neighbours;
    int node_count, entry_count, update_count, neighbour_count;
    int node_capacity, order_capacity, entry_capacity, update_capacity, neighbour_capacity;
} BlockMatrix;

/* Sets its pattern. Pairs may repeat. It fails where the fill would make a solve too slow. */
bool block_matrix_analyze(BlockMatrix *matrix, int node_count, const NodePair *pairs, int pair_count, Error *error);
void block_matrix_free(BlockMatrix *matrix);

/* Where the block of a pair is kept. */
int block_matrix_find(const BlockMatrix *matrix, NodePair pair);

void block_matrix_clear(BlockMatrix *matrix);
/* Adds to the block in the rows of `pair.a` and the columns of `pair.b`, and so to its transpose. */
void block_matrix_add(BlockMatrix *matrix, int entry, NodePair pair, const MatrixBlock *block);

/* Replaces each node's `value`. The blocks are used up. */
void block_matrix_solve(BlockMatrix *matrix);
