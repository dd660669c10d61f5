/* The writer of each format. One that fails leaves no file that it began. */
#pragma once

#include "formats/take.h"

bool gltf_write(Take *take, const char *path, Error *error); /* .glb, or .gltf with a .bin beside it */
bool bvh_write(Take *take, const char *path, Error *error);
bool pc2_write(Take *take, const char *path, Error *error); /* with an .obj beside it */
bool obj_write(Take *take, const char *path, Error *error);
bool npz_write(Take *take, const char *path, Error *error);
