#include "core/temporary.h"

#include "core/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *temporary_path(TemporaryFolder *folder, const char *name, Error *error)
{
    if (!folder->path) {
        const char *parent = getenv("TMPDIR");
        parent = parent && *parent ? parent : "/tmp";
        char *pattern = arena_format(&folder->arena, error, "%s/runtime-XXXXXX", parent);
        if (!pattern)
            return NULL;
        folder->path = mkdtemp(pattern);
        if (!folder->path) {
            error_format(error, "%s: cannot make a temporary folder there: %s", parent, strerror(errno));
            return NULL;
        }
    }
    return arena_format(&folder->arena, error, "%s/%s", folder->path, name);
}

void temporary_remove(TemporaryFolder *folder)
{
    Error ignored;
    char **names;
    int count;
    if (folder->path && file_list_folder(&folder->arena, folder->path, &names, &count, &ignored)) {
        for (int i = 0; i < count; i++) {
            const char *path = temporary_path(folder, names[i], &ignored);
            if (path)
                unlink(path);
        }
        rmdir(folder->path);
    }
    arena_free(&folder->arena);
    folder->path = NULL;
}
