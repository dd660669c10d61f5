/* Writing a bake. Frames go to PATH.partial, which takes the place of PATH only when it is finished, so a finished
 * bake is only ever replaced by a finished one. Errors start with the path. */
#pragma once

#include "bake/reader.h"

typedef struct BakeWriter BakeWriter;

/* Locks the path, making its folders, and changes no bake yet. Refuses where another run has locked it, or where
 * PATH or PATH.partial is something other than a bake. While it is locked, both may be read with bake_open. */
BakeWriter *bake_writer_open(const char *path, const Host *host, Error *error);

/* Then one of these two, with no reader open on PATH.partial. The first starts with no frames. The second keeps the
 * frames and checkpoints up to `last_frame`, of PATH.partial or else of a copy of PATH; it does not
 * look for damage in them, which bake_check does. Either may be called again, to start over. */
bool bake_writer_start(BakeWriter *writer, const BakeHeader *header, Error *error);
bool bake_writer_continue(BakeWriter *writer, bool from_partial, int last_frame, Error *error);

/* For about how long the caller will use one thread only, after each frame that it adds from now on. */
void bake_writer_expect_idle(BakeWriter *writer, double seconds);

/* The frame after the last one. The caller may refill it at once. A failure to store it may come from the next call. */
bool bake_writer_add(BakeWriter *writer, const Frame *frame, Error *error);

/* Makes all frames so far survive a kill, together with the engine's records: what the run has read, and its state
 * after the last frame added. An empty checkpoint adds none. The last two checkpoints are kept. */
bool bake_writer_commit(BakeWriter *writer, Bytes provenance, Bytes checkpoint, Error *error);

/* After a commit: marks the bake complete and puts it in place. */
bool bake_writer_finish(BakeWriter *writer, Hash *digest, Error *error);

/* Releases the lock. An unfinished bake stays as last committed; with no frames, it is removed. */
void bake_writer_close(BakeWriter *writer);
