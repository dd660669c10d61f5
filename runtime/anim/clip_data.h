/* Clips and tracks as plain data, losing nothing. docs/clips.md has the layout, which is also that of a clip file. */
#pragma once

#include "anim/clip.h"
#include "core/value.h"

enum { CLIP_DATA_VERSION = 1 };

/* The value lives in the arena, and borrows names from the clip or the track. */
bool clip_to_value(const Clip *clip, Arena *arena, Value *value, Error *error);
bool track_to_value(const Track *track, Arena *arena, Value *value, Error *error);

/* With one reference, or NULL. The arena is for temporary use. */
Clip *clip_from_value(const Value *value, Arena *arena, Error *error);
Track *track_from_value(const Value *value, Arena *arena, Error *error);

/* A bone's name, or else NULL and its index from 0. */
bool track_bone_from_value(const Value *value, const char **bone_name, int *bone_index, Error *error);

/* One key's value or tangent, just as it is given: a vec3, a quat, or a list of `width` numbers. */
bool key_numbers_from_value(const Value *value, int width, double *numbers, Error *error);
