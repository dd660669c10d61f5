/* Rigs, meshes, skins and textures as bytes. A bake holds each once, under the hash of those bytes. */
#pragma once

#include "anim/rig.h"
#include "core/archive.h"

/* A reference, or NULL, with all that it holds. What is restored has been validated. */
void archive_rig(Archive *archive, Rig **rig);
void archive_mesh(Archive *archive, Mesh **mesh);
