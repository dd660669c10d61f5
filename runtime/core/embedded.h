/* Files built into the program, so that it needs nothing beside it: all of lua/, and each layer's embed/ folder. */
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *path; /* in the source tree: "lua/anim/test.lua" */
    const char *text; /* terminated */
    size_t size;
} EmbeddedFile;

/* In order of path, ending in a zeroed entry. */
extern const EmbeddedFile embedded_files[];

/* NULL where there is none. */
const EmbeddedFile *embedded_find(const char *path);
