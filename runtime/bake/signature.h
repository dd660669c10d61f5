/* Telling a bake by the first bytes of its file, before SQLite is let near it. */
#pragma once

#include "core/error.h"

enum {
    BAKE_APPLICATION_ID = 0x42414b45, /* "BAKE" */
    BAKE_FORMAT_VERSION = 1,
};

/* Fails unless it is a bake in a format that this release reads. The error does not name the file. */
bool signature_check(const char *path, Error *error);
