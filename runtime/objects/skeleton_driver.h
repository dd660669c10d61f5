/* What the kinds that move a skeleton's bones share: springs and ragdolls. Each has the option `skeleton`. */
#pragma once

#include "engine/object.h"

/* For their Kind. The copy has the same options, under a default name. */
bool skeleton_driver_clone_with(Object *object, const Object *original, Object *clone, Error *error);
