/* The lines by which a draughtsman would show a solid. */
#pragma once

#include "render/framing.h"

/* Adds to the scene's segments the silhouettes, borders and sharp creases of every solid that is not a ghost. */
bool scene_add_outlines(Scene *scene, const View *view, Error *error);
