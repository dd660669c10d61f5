/* The model files that a run has read, so that loading one again costs little. */
#pragma once

#include "anim/model.h"
#include "engine/stage.h"

/* The model stays the cache's, until the next load: share its rig, and copy its clips. */
const Model *model_cache_load(Stage *stage, const char *path, Error *error);
/* Its meshes as one, in the rest pose. That stays the cache's too. */
Mesh *model_cache_load_mesh(Stage *stage, const char *path, Error *error);
void model_cache_free(struct ModelCache *cache);
