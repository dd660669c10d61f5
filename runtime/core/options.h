/* Options described in tables, so that one reader serves Lua constructors, writable fields, sections of a scene file,
 * --set and the "did you mean" message. A table fills a definition struct, starting from its defaults. */
#pragma once

#include "core/convert.h"
#include "core/text.h"

/* Each with the C type of its member. */
typedef enum OptionType {
    OPTION_BOOLEAN,         /* bool */
    OPTION_INTEGER,         /* int */
    OPTION_LONG,            /* int64_t */
    OPTION_NUMBER,          /* double */
    OPTION_NUMBER_OR_FALSE, /* double; false is OPTION_UNSET */
    OPTION_BYTES,           /* int64_t */
    OPTION_TEXT,            /* const char * */
    OPTION_PATH,            /* const char *, made relative to the file that named it */
    OPTION_CHOICE,          /* int or an enum: the index in `choices` */
    OPTION_VEC3,            /* Vec3 */
    OPTION_SCALE,           /* Vec3 */
    OPTION_QUAT,            /* Quat */
    OPTION_COLOR,           /* Color */
    OPTION_FRAMES,          /* FrameRange */
    OPTION_SIZE,            /* PictureSize */
    OPTION_PATHS,           /* PathList; the key may repeat */
    OPTION_VALUE,           /* Value, left for the owner to read through convert.h; nil where not given */
    OPTION_VALUES,          /* Value: as given in Lua; from a scene, a table of each time that the key is written */
} OptionType;

enum {
    OPTION_WRITABLE = 1 << 0, /* also a field that scripts may set afterwards */
    OPTION_REQUIRED = 1 << 1,
    OPTION_ABOVE_MINIMUM = 1 << 2, /* the minimum itself is refused */
};

/* The default of a number, vec3, quat or colour that has none. NaN is refused as input, so it means "not given". */
#define OPTION_UNSET NAN
#define option_is_set(number) (!isnan(number))

typedef struct PathList {
    const char **paths;
    int count;
} PathList;

typedef struct Option {
    const char *name;
    OptionType type;
    size_t offset;
    const char *help; /* what it does, with its unit */
    unsigned flags;
    double minimum, maximum;    /* of a number; not checked where both are 0 */
    const char *const *choices; /* ending in NULL */
} Option;

/* OPTION(RopeDefinition, links, INTEGER, "how many links", .minimum = 1, .maximum = LIMIT_POINTS) */
#define OPTION(definition, member, kind, ...) OPTION_NAMED(#member, definition, member, kind, __VA_ARGS__)
#define OPTION_NAMED(key, definition, member, kind, ...)                                                               \
    {                                                                                                                  \
        .name = key, .type = OPTION_##kind, .offset = offsetof(definition, member), .help = __VA_ARGS__                \
    }

typedef struct OptionTable {
    const Option *options;
    int count;
    size_t size;          /* of the definition */
    const void *defaults; /* a whole definition, or NULL for zeros */
    /* Further options, shared with other tables. Their definition is this one's first member, and takes its defaults
     * from this table. */
    const struct OptionTable *base;
} OptionTable;

/* const OptionTable rope_options = {OPTION_TABLE(RopeDefinition, rope_rows), .defaults = &rope_defaults}; */
#define OPTION_TABLE(definition, rows)                                                                                 \
    .options = rows, .count = (int)(sizeof(rows) / sizeof((rows)[0])), .size = sizeof(definition)

/* Who is being read, and for whom. */
typedef struct OptionContext {
    Arena *arena;        /* holds the paths and lists that are made; other text is borrowed from the values */
    const char *subject; /* for messages: "[rope tail]", "rope.new" */
    const char *origin;  /* the file that paths are relative to, for values with no place; or NULL */
} OptionContext;

void options_default(const OptionTable *table, void *definition);

/* The defaults, then every field of `fields`, which is a table or nil. Written keys ignore letter case. */
bool options_read(const OptionTable *table, const Value *fields, void *definition, const OptionContext *context,
                  Error *error);

/* The options in order, those of the base last; NULL past the end. */
const Option *options_at(const OptionTable *table, int index);
const Option *options_find(const OptionTable *table, const char *name);
void options_suggest(const OptionTable *table, Suggestion *suggestion);

/* One option. Reading gives nil for one that is not set, and borrows from the definition. */
bool option_set(const Option *option, const Value *value, void *definition, const OptionContext *context, Error *error);
bool option_get(const Option *option, const void *definition, Arena *arena, Value *value, Error *error);

/* For owners that read an OPTION_VALUE themselves. The first reads a path, relative to the file that named it. The
 * second puts the place, the subject and the option's name before a message of convert.h, and is always false. */
bool option_read_path(const Value *value, const OptionContext *context, const char **path, Error *error);
bool option_prefix(const char *name, const Value *value, const OptionContext *context, Error *error);
