/* When each foot rests, and when and where it will next land. The clips that play know that, and so does a matcher.
 * Where nothing does, a foot is expected to repeat its last stride. */
#pragma once

#include "motion/feet/feet_state.h"

/* Notes what plays, and the body's drift and veer. */
bool forecast_begin(Feet *feet, const FeetUpdate *update, Rig *rig, Arena *arena, Error *error);
/* Fills in the limb's `step`. */
void forecast_step(const Feet *feet, const FeetUpdate *update, FeetLimb *limb);
/* Where the footbase will be as it next lands, and the radians by which the body will have turned. */
Vec3 forecast_landing(const Feet *feet, const FeetUpdate *update, const FeetLimb *limb, double *turn);

/* The past of a foot that has none: a person's stride. */
PastStride forecast_usual_stride(const Leg *leg);
/* Notes that the clip's foot is down, or has just left. */
void forecast_note(FeetLimb *limb, const FeetBody *body, double time, bool has_landed);

/* The radians by which a turn goes about Y. */
double yaw_of_turn(Quat turn);
