/* The path along which a camera follows an object. */
#pragma once

#include "render/scene.h"

/* Where the object is in a frame and its scene; NaN where the frame lacks it. */
Vec3 follow_anchor(const Frame *frame, const Scene *scene, const char *name);

/* From each frame's anchor, which it overwrites, fills a zeroed path with how far the object has come, its steps and
 * sways smoothed away. Frames that lack it take their neighbours' place. False where all do. */
bool follow_path(Vec3 *anchors, int count, double fps, Vec3 *path);
