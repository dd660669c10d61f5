/* Reading a Value as one type, whether it came from Lua or was written in a scene file. NaN, infinity and sizes past
 * LIMIT_MAGNITUDE are refused. A message continues the name of what was read: "must be a number, not ...". */
#pragma once

#include "core/color.h"
#include "core/value.h"

/* Both ends included. */
typedef struct FrameRange {
    int first, last; /* INT_MIN and INT_MAX where that end is open */
} FrameRange;

#define FRAME_RANGE_ALL ((FrameRange){INT32_MIN, INT32_MAX})

typedef struct PictureSize {
    int width, height;
} PictureSize;

enum { PICTURE_LARGEST_SIDE = 8192 };

/* Fails with "must be EXPECTED, not VALUE". */
bool convert_mismatch(const Value *value, const char *expected, Error *error);

bool convert_boolean(const Value *value, bool *out, Error *error);     /* written: yes, true, on, 1; no, ... */
bool convert_integer(const Value *value, int64_t *out, Error *error);  /* of any size */
bool convert_number(const Value *value, double *out, Error *error);    /* written: also 30000/1001 */
bool convert_text(const Value *value, const char **out, Error *error); /* written: quotes are taken off by then */
bool convert_vec3(const Value *value, Vec3 *out, Error *error);
bool convert_scale(const Value *value, Vec3 *out, Error *error); /* a vec3, or one number */
bool convert_quat(const Value *value, Quat *out, Error *error);  /* normalised; one of no length is refused */
bool convert_mat4(const Value *value, Mat4 *out, Error *error);  /* a mat4, or its 16 numbers */
bool convert_trs(const Value *value, Trs *out, Error *error);    /* {t, r, s} */
bool convert_color(const Value *value, Color *out, Error *error);
bool convert_frames(const Value *value, FrameRange *out, Error *error); /* "A:B", "A..B", "A:", ":B", A or {A, B} */
bool convert_size(const Value *value, PictureSize *out, Error *error);  /* "WxH" or {W, H} */
bool convert_bytes(const Value *value, int64_t *out, Error *error);     /* a number, or 512M, 8G, ... */

/* A list. Written text is split at commas, or else at spaces, inside any one pair of brackets, and its items are
 * written values too. Anything else but a table is a list of one. */
bool convert_list(Arena *arena, const Value *value, Table *out, Error *error);
