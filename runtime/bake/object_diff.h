/* Comparing what two baked objects are, as opposed to how they move. */
#pragma once

#include "bake/frame.h"

/* What differs between them beyond the tolerance, as in "its rest pose"; or NULL. */
const char *object_mismatch(const FrameObject *a, const FrameObject *b, double tolerance);
