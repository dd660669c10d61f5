/* A picture of how two bakes differ. */
#pragma once

#include "bake/diff.h"
#include "core/host.h"

/* Writes a PNG of the worst frame, with the second bake coloured by how far it is from the first and the first as a
 * pale ghost, above a plot of error against frame. The diff must have been made with `keep_errors`. */
bool diff_picture_write(const Diff *diff, const char *path, const Host *host, Error *error);

/* Refuses a path that the function above would, so that a long comparison need not come first. */
bool diff_picture_check(const char *path, Error *error);
