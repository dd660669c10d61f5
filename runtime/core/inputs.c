#include "core/inputs.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/path.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is absent or unreadable has the zero hash. */

static Hash hash_presence(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (Hash){{0}};
    const int64_t facts[] = {status.st_mode & S_IFMT, S_ISREG(status.st_mode) ? status.st_size : 0};
    return hash_bytes(facts, sizeof facts);
}

/* A script that lists its own folder would otherwise find it changed by every bake. */
static bool is_bake_name(const char *name)
{
    const char *extension = strstr(name, ".bake");
    return extension && strchr(".-", extension[strlen(".bake")]);
}

static Hash hash_folder(const char *path)
{
    Error ignored;
    Arena arena = {0};
    char **names;
    int count;
    Hash hash = {{0}};
    if (file_list_folder(&arena, path, &names, &count, &ignored)) {
        hash = hash_bytes("", 0);
        for (int i = 0; i < count; i++)
            if (!is_bake_name(names[i]))
                hash = hash_chain(hash, hash_bytes(names[i], strlen(names[i])));
    }
    arena_free(&arena);
    return hash;
}

static Hash hash_present_state(InputKind kind, const char *name)
{
    Error ignored;
    Hash hash = {{0}};
    if (kind == INPUT_FILE)
        hash_file(name, &hash, &ignored);
    else if (kind == INPUT_PRESENCE)
        hash = hash_presence(name);
    else if (kind == INPUT_FOLDER)
        hash = hash_folder(name);
    char folder[PATH_MAX];
    const char *value = kind == INPUT_VARIABLE   ? getenv(name)
                        : kind == INPUT_LOCATION ? getcwd(folder, sizeof folder)
                                                 : NULL;
    return value ? hash_bytes(value, strlen(value)) : hash;
}

/* Unless it is there. */
static bool add(Inputs *inputs, Input input, Error *error)
{
    if (names_find(&inputs->index[input.kind], input.name) >= 0)
        return true;
    input.name = arena_copy_text(&inputs->arena, input.name, error);
    if (!input.name || !RESERVE(inputs->items, inputs->capacity, inputs->count + 1, error) ||
        !names_set(&inputs->index[input.kind], input.name, inputs->count, error))
        return false;
    inputs->items[inputs->count++] = input;
    return true;
}

Hash input_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (Hash){{0}};
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_bytes(facts, sizeof facts);
}

/* A file that is edited between two readings and then put back looks unchanged, but the frames came from both. */
static bool note_again(Inputs *inputs, Input *input, const Hash *known, Arena *arena, Error *error)
{
    const Hash stamp = input_stamp(input->name), before = input->stamp;
    input->stamp = stamp;
    if (!known && !hash_is_zero(stamp) && hash_equal(stamp, before))
        return true;
    if (hash_equal(input->hash, known ? *known : hash_present_state(INPUT_FILE, input->name)))
        return true;
    const char *what = arena_format(arena, error, "%s as it was changing", input->name);
    return what && add(inputs, (Input){.kind = INPUT_UNTRACKED, .name = what}, error);
}

static bool note_named(Inputs *inputs, Input input, const Hash *known, Arena *arena, Error *error)
{
    const int index = names_find(&inputs->index[input.kind], input.name);
    if (index >= 0)
        return input.kind != INPUT_FILE || note_again(inputs, &inputs->items[index], known, arena, error);
    if (input.kind == INPUT_FILE && !known)
        input.stamp = input_stamp(input.name);
    input.hash = known ? *known : hash_present_state(input.kind, input.name);
    return add(inputs, input, error);
}

/* `known` is the hash of what was read, or NULL to take the present state's. */
static bool note(Inputs *inputs, InputKind kind, const char *name, const Hash *known, Error *error)
{
    if (!inputs)
        return true;
    Arena arena = {0};
    const Input input = {.kind = kind, .name = kind < INPUT_VARIABLE ? path_absolute(&arena, name, error) : name};
    const bool noted = input.name && note_named(inputs, input, known, &arena, error);
    arena_free(&arena);
    return noted;
}

bool inputs_read_file(Inputs *inputs, const char *path, Buffer *contents, Error *error)
{
    if (!file_read(path, contents, error)) {
        Error ignored;
        note(inputs, INPUT_FILE, path, NULL, &ignored);
        return false;
    }
    if (!inputs)
        return true;
    const Hash hash = hash_bytes(contents->data, contents->size);
    return note(inputs, INPUT_FILE, path, &hash, error);
}

bool inputs_note(Inputs *inputs, InputKind kind, const char *name, Error *error)
{
    return note(inputs, kind, name, NULL, error);
}

bool inputs_have_file(const Inputs *inputs, const char *path)
{
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->items[i];
        if (input->kind == INPUT_FILE && !hash_is_zero(input->hash) && file_is_same(path, input->name))
            return true;
    }
    return false;
}

const Input *inputs_first_changed(const Inputs *inputs, bool incidental_counts)
{
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->items[i];
        if (input->kind < INPUT_UNTRACKED && !hash_equal(input->hash, hash_present_state(input->kind, input->name)))
            return input;
    }
    for (int i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_UNTRACKED ||
            (incidental_counts && inputs->items[i].kind == INPUT_INCIDENTAL))
            return &inputs->items[i];
    return NULL;
}

/* Without the current folder, where the path lies in it. */
static const char *shorten(const char *path)
{
    char folder[PATH_MAX];
    const size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    return length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

void input_describe_change(const Input *input, Buffer *out)
{
    if (input->kind >= INPUT_UNTRACKED)
        buffer_print(out, "the run read %s, which cannot be tracked", input->name);
    else if (input->kind == INPUT_LOCATION)
        buffer_print(out, "the current folder is another, and a script read it");
    else if (input->kind == INPUT_VARIABLE)
        buffer_print(out, "the environment variable %s changed", input->name);
    else if (!file_exists(input->name))
        buffer_print(out, "%s is gone", shorten(input->name));
    else
        buffer_print(out, "%s%s %s", input->kind == INPUT_FOLDER ? "the folder " : "", shorten(input->name),
                     hash_is_zero(input->hash) ? "is new" : "changed");
}

void inputs_encode(const Inputs *inputs, Buffer *out)
{
    for (int i = 0; i < inputs->count; i++) {
        buffer_write_u8(out, (uint8_t)inputs->items[i].kind);
        buffer_write_text(out, inputs->items[i].name);
        buffer_write(out, inputs->items[i].hash.bytes, HASH_SIZE);
    }
}

bool inputs_merge(Inputs *inputs, const Inputs *other, Error *error)
{
    for (int i = 0; i < other->count; i++)
        if (!add(inputs, other->items[i], error))
            return false;
    return true;
}

bool inputs_decode(Inputs *inputs, Bytes bytes, Error *error)
{
    Reader reader = {.rest = bytes};
    while (reader.rest.size > 0) {
        const uint8_t kind = reader_u8(&reader);
        Input input = {.kind = kind, .name = reader_text(&reader)};
        reader_read(&reader, input.hash.bytes, HASH_SIZE);
        if (reader.failed || kind >= INPUT_KIND_COUNT)
            return error_set(error, "the log of inputs is damaged");
        if (!add(inputs, input, error))
            return false;
    }
    return true;
}

void inputs_free(Inputs *inputs)
{
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        names_free(&inputs->index[kind]);
    free(inputs->items);
    arena_free(&inputs->arena);
    *inputs = (Inputs){0};
}
