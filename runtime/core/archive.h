/* Saving and restoring live state. One function describes a thing to an Archive and serves both directions, so the
 * two cannot drift apart. Restoring always fills a zeroed thing, which must be safe to destroy at any point.
 *
 * The bytes are private to one build: they go into checkpoints, snapshots and pipes, and are no file format. */
#pragma once

#include "core/buffer.h"

typedef struct Archive {
    Buffer *out; /* NULL while restoring */
    Reader in;
    bool failed; /* later calls do nothing, and restore zeros and NULLs */
    const void **shared;
    int shared_count, shared_capacity;
} Archive;

Archive archive_saving(Buffer *out);
Archive archive_restoring(Bytes in);
/* Releases the archive's own memory, and says whether every call succeeded. */
bool archive_finish(Archive *archive, Error *error);

static inline bool archive_is_restoring(const Archive *archive)
{
    return !archive->out;
}

/* Plain data with no pointers. */
void archive_bytes(Archive *archive, void *data, size_t size);
#define ARCHIVE(archive, field) archive_bytes(archive, &(field), sizeof(field))

/* An array of plain data on the heap, or NULL; `address` is that of its pointer. Restoring allocates it, aligned as
 * NEW_ALIGNED does. Archive the count first. */
void archive_array(Archive *archive, void *address, size_t count, size_t size);
#define ARCHIVE_ARRAY(archive, items, count) archive_array(archive, &(items), (size_t)(count), sizeof(*(items)))

/* Text on the heap, or NULL. */
void archive_text(Archive *archive, char **text);

/* A counted reference that several things may hold, or NULL; `address` is that of the pointer. The first mention
 * goes through `transfer`, which saves the thing or returns a new one; later ones are shared through `retain`. */
typedef struct SharedType {
    void *(*transfer)(Archive *archive, void *thing_or_null);
    void (*retain)(void *thing);
} SharedType;
void archive_shared(Archive *archive, const SharedType *type, void *address);
