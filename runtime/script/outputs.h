/* What a scene asks to be made from its bake: the files of [export] and [render]. */
#pragma once

#include "script/run.h"

/* Reads both sections, so that a mistake in them stops a run before it has baked. */
bool outputs_check(const Settings *settings, bool *motion_blur, Error *error);

/* Whether this run has any to write. A preview writes pictures only. */
bool outputs_wanted(const RunRequest *request, const Settings *settings);

bool outputs_write(const RunRequest *request, const Settings *settings, const char *bake, const Host *host,
                   Error *error);
