/* Every object and channel that a bake has on any frame, found without reading the frames. */
#pragma once

#include "bake/reader.h"
#include "core/convert.h"

typedef struct CatalogObject {
    const char *name;
    FrameKind kind;    /* on its first frame */
    FrameRange frames; /* the first and last that have it; some between may not */
} CatalogObject;

typedef struct CatalogChannel {
    const char *name;
    ChannelType type;                /* on its first frame */
    int item_count, component_count; /* the most on any frame */
    FrameRange frames;
} CatalogChannel;

/* In the order in which they first come. A zeroed one is empty. */
typedef struct Catalog {
    CatalogObject *objects;
    int object_count, object_capacity;
    CatalogChannel *channels;
    int channel_count, channel_capacity;
    NameTable object_names, channel_names;
    Arena arena;
} Catalog;

/* Closes the open ends of a range at the bake's, and refuses one that reaches past them. */
bool bake_resolve_frames(const BakeReader *reader, FrameRange *frames, Error *error);

/* Adds what the bake has within `frames`. Free the catalog even after a failure. */
bool catalog_read(Catalog *catalog, BakeReader *reader, FrameRange frames, Error *error);
/* Adds what one frame has, as if each of `frames` had it. */
bool catalog_add_frame(Catalog *catalog, const Frame *frame, FrameRange frames, Error *error);
void catalog_free(Catalog *catalog);

/* Fails, with the nearest name, unless some channel matches the pattern. */
bool catalog_require_match(const Catalog *catalog, const char *pattern, Error *error);
