/* Keeps points out of colliders, once a substep, with Coulomb friction.
 *
 * A point is held against the plane that touches the shape nearest to where the point began the substep. That plane
 * separates the two, so neither passes through the other at any speed. Contact only ever takes away the speed of
 * approach: a point that starts inside is moved out, not thrown out. */
#pragma once

#include "core/cpu.h"
#include "sim/collision/collider_block.h"
#include "sim/collision/collider_set.h"
#include "sim/particles.h"

#include <stdint.h>

/* Points are culled against colliders in runs of this many blocks, and solved in batches of this many runs. */
enum { CONTACT_RUN = 4, CONTACT_BATCH = 8 };

/* What contact needs to know of a body. At the end of a substep, each of its points began that at its position less
 * its velocity times the substep's length. Those that are not free are left alone. */
typedef struct ContactBody {
    ParticleBlock *blocks;
    Membership membership;
    Vec3 origin;     /* in the world */
    double radius;   /* of each point */
    double friction; /* the coefficient of a contact is the geometric mean of this and the collider's */

    /* Optional, both or neither, for a strand. Where a pin is inside a collider, the points that are tied too close to
     * it to get out may stay as deep as they must, so that they do not fight their springs. */
    const TetherBlock *tethers; /* by block */
    const Float4 *anchors;      /* the pins, as the substep ends */
} ContactBody;

/* Working memory for one body on one thread. It holds no state that a result depends on. A zeroed one is ready. */
typedef struct Contacts {
    const ColliderSet *set;
    ContactBody body;
    float low[3], high[3]; /* the region, about the body's origin, that `blocks` is complete for */
    ColliderBlock *blocks; /* the colliders near it, eight to a block */
    int *near;             /* their indexes */
    float depth;           /* the most that a point can be inside any of them */
    int near_count, near_capacity, block_capacity;
    bool has_capsules; /* or spheres, among them */
    bool lacks_memory;
} Contacts;

/* Before a body's first substep of a step, and again whenever its origin moves. The set has been indexed. */
void contacts_begin(Contacts *contacts, const ColliderSet *set, const ContactBody *body);

/* Corrects the positions and velocities of the blocks from `first` up to `end`, as the last thing in a substep. Runs
 * are counted from `first`, so ranges must not depend on the thread count. */
KERNEL_DECLARE(void, contacts_solve, (Contacts * contacts, int first, int end, Substep substep));

/* For the kernel. Widens the region to hold these bounds, and gathers the colliders near it, in the set's order. */
void contacts_select(Contacts *contacts, const float low[3], const float high[3]);

/* Fails if there was no memory for the colliders near a body, at any time since the last call. */
bool contacts_check(Contacts *contacts, Error *error);
void contacts_free(Contacts *contacts);
