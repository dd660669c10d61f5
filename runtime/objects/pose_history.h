/* A skeleton's animated pose in the last two steps, so that a ragdoll can start with its velocity. */
#pragma once

#include "anim/skeleton.h"

/* A zeroed one is empty. The skeleton holds the poses themselves; see anim/skeleton_past.h. */
typedef struct PoseHistory {
    Trs placements[2]; /* by age */
    int count;
    double seconds; /* between the two */
} PoseHistory;

/* After a step of so many seconds; one of none is a jump. It keeps nothing of a rig that cannot be a person's. */
bool pose_history_add(PoseHistory *history, Skeleton *skeleton, double seconds, Error *error);

/* Whether it has two poses that fit the skeleton. The second puts `other` in the one that is `age` steps old. */
bool pose_history_is_full(const PoseHistory *history, const Skeleton *skeleton);
void pose_history_recall(const PoseHistory *history, Skeleton *skeleton, int age, Skeleton *other);

/* Moves it by a turn about the world's origin, and then a shift. */
void pose_history_carry(PoseHistory *history, Quat turn, Vec3 shift);

/* The skeleton is NULL where restoring it failed. */
void archive_pose_history(Archive *archive, PoseHistory *history, Skeleton *skeleton);
