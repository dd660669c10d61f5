/* What the stages of contact_search.h share. */
#pragma once

#include "core/memory.h"
#include "sim/barrier.h"
#include "sim/collision/shape_surface.h"
#include "sim/collision/untangle.h"
#include "sim/layout.h"
#include "sim/rigid/body.h"

typedef struct SearchPair {
    SurfacePair pair;
    SoftBody *a, *b; /* the second is NULL for a collider */
} SearchPair;

/* Working memory for one island, which its threads share. A zeroed one is ready. */
typedef struct ContactSearch {
    SoftBody **bodies; /* those that use their surfaces; each one's plan has the number of its first particle */
    int body_count, body_capacity, particle_count;
    RigidBody *const *rigids; /* these three are rigid_colliders.h's to set, for each search */
    const Collider *rigid_colliders;
    int rigid_count;
    bool has_ties;
    bool is_pressed;     /* some cloth is hard pressed */
    int64_t interval;    /* substeps between searches, where the island carries no load */
    float usual_seconds; /* of SEARCH_SUBSTEPS */
    Findings contacts;   /* the result, in the order to solve them in; its flag is the search's */

    ParticleMark *marks; /* by particle */
    float *reach;        /* by particle: how far, in metres, contact is expected to take it off its course */
    int mark_capacity, reach_capacity;
    Findings solid, between, undoing;
    SearchPair *pairs;
    struct SearchJob *jobs;
    ShapeSurface *shapes;
    int pair_count, pair_capacity, job_count, job_capacity, shape_capacity;
    ShapeMeshes shape_meshes;
    Untangler untangler;
} ContactSearch;

#define SEARCH_RESERVE(search, items, capacity, needed)                                                                \
    (RESERVE((search)->items, (search)->capacity, needed, &(Error){0}) || !((search)->contacts.lacks_memory = true))

/* The body that a contact's particle belongs to. */
static inline SoftBody *contact_search_body_of(const ContactSearch *search, int particle)
{
    int low = 0;
    for (int high = search->body_count; high - low > 1;) {
        const int middle = (low + high) / 2;
        *(search->bodies[middle]->plan->first_particle <= particle ? &low : &high) = middle;
    }
    return search->bodies[low];
}

static inline bool soft_body_meets_rigid(const SoftBody *body, const RigidBody *rigid)
{
    return body->material.shell > 0 && !membership_ignores(&body->membership, rigid->membership.owner) &&
           !membership_ignores(&rigid->membership, body->membership.owner);
}
