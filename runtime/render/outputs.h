/* The writer of each format. Each opens the studio at the size that it needs; the caller closes it. */
#pragma once

#include "render/studio.h"

bool png_output(Studio *studio, const char *path, Error *error);
bool svg_output(Studio *studio, const char *path, Error *error);
bool gif_output(Studio *studio, const char *path, Error *error);
bool mp4_output(Studio *studio, const char *path, Error *error);
bool player_output(Studio *studio, const char *path, Error *error);
