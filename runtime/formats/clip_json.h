/* Clip files: a clip's plain data (anim/clip_data.h) as JSON. */
#pragma once

#include "anim/clip.h"
#include "core/inputs.h"

/* Each gives a clip with one reference, or NULL. Errors start with the path, which the second uses for nothing else.
 * `inputs` may be NULL. */
Clip *clip_json_read(const char *path, Inputs *inputs, Error *error);
Clip *clip_json_parse(const char *path, Bytes text, Error *error);

/* Numbers read back as the same bits. Refuses a name that is not UTF-8, which JSON cannot hold. */
bool clip_json_print(const Clip *clip, Buffer *out, Error *error);
bool clip_json_write(const Clip *clip, const char *path, Error *error);
