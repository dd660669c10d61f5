/* How the vertices, edges and faces of a surface are joined, for contact.
 *
 * Faces are sorted by their place at rest, eight to a leaf of a bounding-volume tree. Each vertex and each edge is
 * owned by one face, so that a search over pairs of faces meets every pair of features once (Curtis and others, "Fast
 * Collision Detection for Deformable Models using Representative-Triangles", 2008). An edge with no triangle, such as a
 * link of a rope, is a face of its own whose last two corners are the same. */
#pragma once

#include "core/arena.h"
#include "core/lanes.h"
#include "core/vec3.h"

#include <stdint.h>

enum { NO_FEATURE = -1 };

/* A set of a rig's parts has a bit for each before this, which stands for all the rest and is never set. */
enum { LAST_PART_BIT = 63 };

typedef struct ContactEdge {
    int32_t ends[2];
    int32_t faces[2]; /* the first two triangles beside it, or NO_FEATURE */
    int32_t wings[2]; /* their third corners */
} ContactEdge;

enum { OWNS_CORNER = 1, OWNS_EDGE = 2, TAG_BITS = 2 };

typedef struct ContactFace {
    int32_t corners[3];
    int32_t edges[3]; /* edge i lies opposite corner i; or NO_FEATURE */
    uint8_t owns[3];  /* of each corner and edge */
    uint8_t part;     /* of a skin: which of the rig's it is in, up to LAST_PART_BIT */
} ContactFace;

/* The other two corners of a face at a vertex, in the face's own order. */
typedef struct ContactCorner {
    int32_t next, previous;
} ContactCorner;

/* Bit 8 * i + j is set where face i of a leaf is within an edge of face j of `leaf`, which is no earlier. */
typedef struct LeafNeighbors {
    uint64_t faces;
    int32_t leaf;
} LeafNeighbors;

/* A zeroed one is empty. */
typedef struct ContactMesh {
    ContactFace *faces;
    ContactEdge *edges;
    int32_t (*tags)[3][LANE_COUNT]; /* by leaf, corner and lane: its vertex, above the TAG_BITS of `owns` */
    uint8_t *idle_faces;            /* by leaf: a bit for each face that owns nothing */
    int32_t *first_corner;          /* by vertex, and one more: where its corners start */
    ContactCorner *corners;
    int32_t *first_neighbors; /* by leaf, and one more; only where they were asked for */
    LeafNeighbors *neighbors;
    float *depths; /* m, by vertex of a skin: how far out along the bones it is; or NULL */
    int vertex_count, edge_count, face_count, leaf_count;
    bool is_closed; /* triangles run along each edge as often one way as the other */
    Arena arena;
} ContactMesh;

typedef struct ContactMeshDefinition {
    const Float3 *rest; /* by vertex */
    int vertex_count;
    const int32_t (*faces)[3]; /* triangles, and loose edges as (a, b, b); any others with equal corners are left out */
    int face_count;
    bool meets_itself;
} ContactMeshDefinition;

/* Free it even after a failure. */
bool contact_mesh_init(ContactMesh *mesh, const ContactMeshDefinition *definition, Error *error);
void contact_mesh_free(ContactMesh *mesh);

static inline bool face_is_triangle(const ContactFace *face)
{
    return face->corners[1] != face->corners[2];
}
