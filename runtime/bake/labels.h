/* What people call the items and components of a channel. */
#pragma once

#include "bake/frame.h"
#include "core/text.h"

/* The names of an item's components, as in "x", "y", "z"; or NULL for a shape that the runtime does not bake. */
const char *const *component_names(ChannelType type, int component_count);

/* The first of an item's four components that are a quaternion, or -1. */
int quaternion_offset(const Channel *channel);

/* Returns "bone", "point", "morph", "spring" or "item", and gives the name of a bone or a morph, or else NULL. */
const char *item_label(const Frame *frame, const Channel *channel, int item, const char **name);

/* The shortest decimal that reads back as the same value of that type. Returns `out`. */
const char *channel_value_text(char out[NUMBER_TEXT_SIZE], ChannelType type, double value);
