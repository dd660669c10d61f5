/* `runtime new`: copies a starter project, and the Lua API's annotations, out of the files built into the program. */
#include "cli/command.h"

#include "core/embedded.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"

#include <string.h>

typedef struct Source {
    const char *from, *to; /* folders: of the built-in files, and within the project */
} Source;

static const Source sources[] = {
    {"runtime/cli/embed/starter/", ""},
    {"lua/types/", "types/"},
    {"lua/anim/", "types/anim/"},
};

typedef bool (*FileVisitor)(const char *path, const EmbeddedFile *file, Error *error);

static bool visit_files(Arena *arena, const char *folder, FileVisitor visit, Error *error)
{
    const char *slash = text_ends_with(folder, "/") ? "" : "/";
    for (const Source *source = sources; source < sources + COUNT_OF(sources); source++) {
        for (const EmbeddedFile *file = embedded_files; file->path; file++) {
            if (!text_starts_with(file->path, source->from))
                continue;
            const char *name = file->path + strlen(source->from);
            const char *path = arena_format(arena, error, "%s%s%s%s", folder, slash, source->to, name);
            if (!path || !visit(path, file, error))
                return false;
        }
    }
    return true;
}

static bool check_absent(const char *path, const EmbeddedFile *file, Error *error)
{
    (void)file;
    return !file_exists(path) ||
           error_set(error, "%s is there already, so nothing was written; name another folder", path);
}

static bool copy_out(const char *path, const EmbeddedFile *file, Error *error)
{
    return file_write(path, (Bytes){(const uint8_t *)file->text, file->size}, error);
}

static ExitStatus run_new(const Invocation *invocation, Error *error)
{
    const char *folder = invocation->operands[0];
    if (!*folder) {
        error_format(error, "the folder's name is empty");
        return EXIT_ERROR;
    }
    if (!visit_files(invocation->arena, folder, check_absent, error) ||
        !visit_files(invocation->arena, folder, copy_out, error))
        return EXIT_ERROR;
    Buffer word = {0};
    text_write_shell(&word, folder);
    host_log(invocation->host, LOG_NOTE,
             "made a scene, a script and a test. Next:\n  cd %s\n  runtime swing.ini\n  runtime test",
             buffer_text(&word));
    buffer_free(&word);
    return EXIT_DONE;
}

const Command new_command = {
    .name = "new",
    .operands = "DIR",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "make a starter scene, script and test",
    .description = "The folder is set up for lua-language-server, with the API's annotations in types/. No file is "
                   "overwritten.",
    .run = run_new,
};
