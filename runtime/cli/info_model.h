/* What `runtime info` says of a model file. */
#pragma once

#include "core/buffer.h"
#include "core/host.h"

/* Appends its bones, clips, meshes and size, as text or as JSON. */
bool info_model(const char *path, bool json, const Host *host, Buffer *out, Error *error);
