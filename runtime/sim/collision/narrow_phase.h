/* The narrow phase: the contacts between two surfaces over the next few substeps, and the edges that cross a face.
 *
 * Contacts are speculative: each holds a vertex and a face, or two edges, on either side of the plane that separates
 * them now. One is made only where the distance between the surfaces has a local minimum, so the edges within a smooth
 * surface catch nothing that slides over it (Chen and others, "Offset Geometric Contact", 2025). */
#pragma once

#include "sim/collision/collider.h"
#include "sim/collision/contact_surface.h"

enum { CONTACT_PARTICLES = 4 };

/* What the other side of a contact is. */
typedef enum ContactClass {
    CONTACT_BODY,   /* a soft body, which may be the same */
    CONTACT_SOLID,  /* a collider, which a body may slip through where it is caught */
    CONTACT_GROUND, /* a collider with no far side */
} ContactClass;

/* Its gap is the weighted sum of its particles' positions along the normal, plus `offset`, less `closing` times the
 * time since it was found. Each position is from its own body's origin, and the offset makes up for that. */
typedef struct SurfaceContact {
    HalfLanes weights;  /* positive on the side that the normal points to; 0 for a spare particle */
    HalfLanes normal;   /* w is 0 */
    HalfLanes velocity; /* of a collider's surface; w is 0 */
    int32_t particles[CONTACT_PARTICLES];
    float offset, closing;
    float friction;
    float overshoot; /* m: how far past the plane the particles would go, as they move now */
    float cushion;   /* m: how far past the plane they may be pressed, and still not be about to cross */
    ContactClass class;
    int rigid;    /* as in its SurfacePair */
    bool is_soft; /* it untangles, and gives way to any other */
} SurfaceContact;

typedef struct Crossing {
    int32_t edge, face;
    float t, u, v;  /* how far along the edge, and where in the face */
    bool edge_is_a; /* which surface the edge belongs to; the face belongs to the other */
} Crossing;

/* A soft body's surface, and what it may meet. */
typedef struct SurfacePair {
    SurfaceView a, b;
    int a_first, b_first;     /* the number of the first particle of each, where it is a body */
    const Collider *collider; /* or NULL, where `b` is a body */
    int rigid;                /* the rigid body that the collider stands for, counted from 1; or 0 */
    Vec3 center;              /* of that collider, from a's origin */
    const Float3 *rest;       /* where a body meets itself, and may be closer at rest than `distance`; or NULL */
    uint64_t passed_parts;    /* of a skin, whose faces are left out */
    float distance;           /* m: to keep */
    float friction;
    float seconds;            /* until the next search */
    float opening_rate;       /* the share of an overlap that is undone in a second */
    bool is_pressed;          /* it is searched more often, and for contacts further from a minimum too */
    bool skips_points;        /* a's vertices meet the collider by its exact shape */
    int a_outside, b_outside; /* see untangle.h */
} SurfacePair;

/* A zeroed one is empty. */
typedef struct Findings {
    SurfaceContact *contacts;
    Crossing *crossings;
    int contact_count, contact_capacity, crossing_count, crossing_capacity;
    bool lacks_memory;
} Findings;

void findings_free(Findings *findings);

enum { FIND_CONTACTS = 1, FIND_CROSSINGS = 2 };

enum { MOST_SEARCHED_LEAVES = 32 }; /* a larger branch is taken in halves */

/* Adds what a branch of a's tree meets. Where a body meets itself, that is only what is no earlier in the tree. */
KERNEL_DECLARE(void, narrow_phase, (const SurfacePair *pair, AabbBranch branch, unsigned wanted, Findings *findings));

/* A place on a surface: a vertex, or a blend of two or three. */
typedef struct SurfacePoint {
    int32_t vertices[3];
    float weights[3];
    int count;
} SurfacePoint;

/* Adds the contact that keeps a point of `a` from coming more than `gap` closer to one of `b`, along a unit normal from
 * `b` to `a`. A gap that is negative is opened gently. A point of no vertices is on the collider's exact shape. */
KERNEL_DECLARE(void, findings_add_contact,
               (Findings * findings, const SurfacePair *pair, const SurfacePoint *a, const SurfacePoint *b,
                HalfLanes normal, float gap));
void findings_add_crossing(Findings *findings, Crossing crossing);
