/* Plants a character's feet on uneven ground. The clips walk on a level floor, at the skeleton's own height. Each foot
 * is carried from there to the real ground as a rigid whole, so it still rolls from heel to toe; the hips are carried
 * where the legs reach. footing.c has the method. Arenas are for temporary use. */
#pragma once

#include "motion/feet/feet_update.h"

typedef struct FeetDefinition {
    Leg *legs; /* as legs_measure takes them; it measures them in place */
    int leg_count;
    int hips;  /* above all the legs */
    bool fits; /* steps are shortened to take stairs a tread at a time; it needs two legs */
} FeetDefinition;

Feet *feet_new(const FeetDefinition *definition, const Skeleton *skeleton, Arena *arena, Error *error);
void feet_free(Feet *feet);

/* Whether the skeleton still has the pose that the last update left. */
bool feet_pose_is_stale(const Feet *feet, const Skeleton *skeleton);

/* Whether that update may set the skeleton's position. */
bool feet_move_skeleton(const Feet *feet, const FeetUpdate *update);

/* The stages of an update, in order. The first reads the pose, and may hold the skeleton back. Only the second asks the
 * height of the ground, and it needs no skeleton, so the ground may do anything to that. The third poses it. */
bool feet_read(Feet *feet, const FeetUpdate *update, Skeleton *skeleton, Arena *arena, Error *error);
void feet_advance(Feet *feet, const FeetUpdate *update);
bool feet_pose(Feet *feet, const FeetUpdate *update, Skeleton *skeleton, Error *error);

/* All that feet_advance has changed by its last question to the ground. Copy it back to begin that stage again. */
void *feet_progress(Feet *feet, size_t *size);

bool feet_is_planted(const Feet *feet, int leg);
/* Forgets where they were. */
void feet_release(Feet *feet);

/* All that changes as they run. Restoring fails, changing nothing, for bytes that were not saved with as many legs. */
bool feet_save(Feet *feet, Buffer *out, Error *error);
bool feet_restore(Feet *feet, Bytes saved, Error *error);
