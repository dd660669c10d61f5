/* Two earlier poses that a skeleton can be asked to keep. The newer is not copied until the skeleton changes, and not
 * at all where clips then set the whole pose: the two only exchange their storage. */
#pragma once

#include "anim/skeleton.h"

/* Whether there is room for poses of the rig as it is now. The second makes it, and both are then the rest pose. */
bool skeleton_past_fits(const Skeleton *skeleton);
bool skeleton_past_reset(Skeleton *skeleton, Error *error);

/* The present pose becomes the newer, and the newer the older. They must fit. */
void skeleton_past_add(Skeleton *skeleton);

/* To read or write: the newer at an age of 0, and the older at 1. */
Pose *skeleton_past(Skeleton *skeleton, int age);
