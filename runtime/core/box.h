/* The least box along the axes that holds some points. */
#pragma once

#include "core/vec3.h"

typedef struct Box {
    Vec3 low, high;
} Box;

#define BOX_EMPTY ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void box_add(Box *box, Vec3 point)
{
    box->low = vec3_min(box->low, point);
    box->high = vec3_max(box->high, point);
}

static inline bool box_is_empty(Box box)
{
    return box.low.x > box.high.x;
}
