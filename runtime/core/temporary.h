/* A folder for files that last no longer than a command. A zeroed one has not been made. */
#pragma once

#include "core/arena.h"

typedef struct TemporaryFolder {
    const char *path;
    Arena arena;
} TemporaryFolder;

/* The path of `name` in the folder, which is made on first use, under $TMPDIR or /tmp. The folder owns the text. */
const char *temporary_path(TemporaryFolder *folder, const char *name, Error *error);

/* With the files in it. */
void temporary_remove(TemporaryFolder *folder);
