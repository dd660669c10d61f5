/* What a model file holds. */
#pragma once

#include "anim/clip.h"
#include "anim/rig.h"

/* A zeroed Model is empty. */
typedef struct Model {
    Rig *rig;
    Clip **clips; /* in file order, with unique names */
    int clip_count, clip_capacity;
} Model;

/* Takes a reference of its own. */
bool model_add_clip(Model *model, Clip *clip, Error *error);
void model_free(Model *model);

/* All its meshes as one, where they are in the rest pose, without morph targets. Fails where it has none. */
Mesh *model_rest_mesh(const Model *model, Error *error);
