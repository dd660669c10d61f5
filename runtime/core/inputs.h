/* The log of everything that a run read, by content. A bake is fresh while nothing in its log has changed.
 * A zeroed log is empty and ready. Where `inputs` is NULL, nothing is logged. */
#pragma once

#include "core/arena.h"
#include "core/hash.h"
#include "core/names.h"

typedef enum InputKind {
    INPUT_FILE,       /* its contents, or its absence */
    INPUT_PRESENCE,   /* whether it is absent, a folder or a file, and a file's size */
    INPUT_FOLDER,     /* the names in it, but for those of bakes */
    INPUT_VARIABLE,   /* of the environment */
    INPUT_LOCATION,   /* the path of the current folder */
    INPUT_UNTRACKED,  /* something that cannot be read twice; the name says what */
    INPUT_INCIDENTAL, /* likewise, but seldom a source of frames: the processor clock, a command's status */
    INPUT_KIND_COUNT,
} InputKind;

typedef struct Input {
    InputKind kind;
    const char *name; /* a path is absolute */
    Hash hash;        /* of what was first read */
    Hash stamp;       /* of a file when it was last hashed; not encoded */
} Input;

typedef struct Inputs {
    Input *items;
    int count, capacity;
    NameTable index[INPUT_KIND_COUNT];
    Arena arena;
} Inputs;

/* file_read, logged; a missing file is logged too, since its coming would change the run. */
bool inputs_read_file(Inputs *inputs, const char *path, Buffer *contents, Error *error);

/* Logs the present state of something that the caller reads by its own means. */
bool inputs_note(Inputs *inputs, InputKind kind, const char *name, Error *error);

/* Of a file's identity, size and date: it moves whenever the contents do, and costs far less. */
Hash input_stamp(const char *path);

/* Whether the file at `path` is one whose contents were read, under any name. */
bool inputs_have_file(const Inputs *inputs, const char *path);

/* The first input that is not as it was logged, or else the first that cannot be tracked; or NULL. */
const Input *inputs_first_changed(const Inputs *inputs, bool incidental_counts);

/* Says what happened to it: "walk.lua changed", "the run read the clock". */
void input_describe_change(const Input *input, Buffer *out);

void inputs_encode(const Inputs *inputs, Buffer *out);
/* Both add the inputs that the log lacks. */
bool inputs_merge(Inputs *inputs, const Inputs *other, Error *error);
bool inputs_decode(Inputs *inputs, Bytes bytes, Error *error);
void inputs_free(Inputs *inputs);
