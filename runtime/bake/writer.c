/* A frame is compressed and written in the background where a script is about to leave the other cores idle for long
 * enough. Otherwise all threads do that between steps, since one that did so meanwhile would take a core from the
 * solver's, which wait for one another many times in a step. */
#include "bake/writer.h"

#include "bake/file_lock.h"
#include "bake/frame_codec.h"
#include "bake/store.h"
#include "core/background.h"
#include "core/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum {
    /* Large pages write large frames nearly twice as fast, but make even an empty bake 448 KB. */
    LARGE_PAGE = 65536,
    SMALL_PAGE = 4096,
    LARGE_FRAME = 16384,
    WRITEBACK_BYTES = 1 << 23, /* the disk is set to work this often, so that little is left to wait for */
    DURABLE_AFTER_SECONDS = 5, /* a shorter run has too little to lose to be worth waiting for the disk */
    CHECKPOINTS_KEPT = 2,
    LEAST_BACKGROUND_BYTES = 32768, /* of a frame's values: fewer are stored before another thread has woken */
};

/* For each byte of a frame's values: with less idle time than this, most of its storing would fall in the solver's. */
#define LEAST_IDLE_SECONDS 2e-9

/* The last frame added. It goes into the store while the next is compressed, or before a commit. */
typedef struct WaitingRow {
    Buffer row; /* empty once it has gone */
    bool failed;
    bool is_unreported; /* it failed in the background */
    Error error;
} WaitingRow;

struct BakeWriter {
    const Host *host;
    FileLock lock;
    Store *store; /* NULL until there is a frame */
    /* The partial, for sync_file_range; or -1. Closing it would drop SQLite's locks, so it outlasts the store. */
    int file;
    size_t unsent_bytes;
    bool is_started, has_committed_frames;
    double start_seconds;
    BakeInfo info;
    FrameEncoder encoder;
    Buffer row;
    WaitingRow waiting;
    /* NULL until it is wanted. While it has a job, it alone uses the store and the fields above, so whatever else does
     * waits for it first. */
    Background *background;
    double idle_seconds;
    Arena arena;
};

static bool prefix_path(const BakeWriter *writer, Error *error)
{
    return error_prefix(error, "%s: cannot write the bake: ", writer->lock.path);
}

BakeWriter *bake_writer_open(const char *path, const Host *host, Error *error)
{
    BakeWriter *writer = NEW(BakeWriter, 1, error);
    if (!writer)
        return NULL;
    writer->host = host;
    writer->file = -1;
    writer->start_seconds = clock_seconds();
    if (!file_lock_acquire(&writer->lock, &writer->arena, path, error)) {
        bake_writer_close(writer);
        return NULL;
    }
    if (writer->lock.is_unenforced)
        host_log(host, LOG_WARNING, "%s: its file system has no locks, so start no other run on this bake meanwhile",
                 path);
    return writer;
}

static void close_partial(BakeWriter *writer)
{
    background_wait(writer->background);
    frame_encoder_free(&writer->encoder);
    buffer_free(&writer->waiting.row);
    writer->waiting = (WaitingRow){0};
    store_close(writer->store);
    if (writer->file >= 0)
        close(writer->file);
    writer->store = NULL;
    writer->file = -1;
    writer->is_started = false;
}

static void count_written(BakeWriter *writer, size_t size)
{
    writer->unsent_bytes += size;
    if (writer->unsent_bytes < WRITEBACK_BYTES || writer->file < 0)
        return;
    writer->unsent_bytes = 0;
    sync_file_range(writer->file, 0, 0, SYNC_FILE_RANGE_WRITE); /* only a hint; fdatasync reports any failure */
}

/* Puts the row that is waiting, if one is. A failure stays until the partial is closed. */
static void put_waiting_row(void *context)
{
    BakeWriter *writer = context;
    WaitingRow *waiting = &writer->waiting;
    if (waiting->row.size == 0)
        return;
    waiting->failed = !store_put(writer->store, TABLE_FRAMES, writer->info.frame_end, &waiting->row, &waiting->error);
    count_written(writer, waiting->row.size);
    buffer_clear(&waiting->row);
}

static bool catch_up(BakeWriter *writer, Error *error)
{
    put_waiting_row(writer);
    if (writer->waiting.failed)
        *error = writer->waiting.error;
    return !writer->waiting.failed;
}

static bool open_partial(BakeWriter *writer, Error *error)
{
    writer->store = store_open_to_write(writer->lock.partial, error);
    if (!writer->store)
        return false;
    writer->file = open(writer->lock.partial, O_RDONLY | O_CLOEXEC);
    writer->encoder.store = store_assets(writer->store);
    writer->encoder.meanwhile = put_waiting_row;
    writer->encoder.context = writer;
    return true;
}

static bool begin(BakeWriter *writer, Error *error)
{
    if (store_has_failed(writer->store))
        return error_set(error, "an earlier write failed");
    const bool durable = clock_seconds() - writer->start_seconds > DURABLE_AFTER_SECONDS;
    return store_in_transaction(writer->store) || store_begin(writer->store, durable, error);
}

static bool commit(BakeWriter *writer, Error *error)
{
    if (!catch_up(writer, error) || !store_put_summary(writer->store, &writer->info, error) ||
        !store_commit(writer->store, error))
        return false;
    writer->has_committed_frames = writer->info.frame_end >= writer->info.header.frame_start;
    return true;
}

bool bake_writer_start(BakeWriter *writer, const BakeHeader *header, Error *error)
{
    close_partial(writer);
    writer->has_committed_frames = false;
    writer->info = (BakeInfo){.header = *header, .frame_end = header->frame_start - 1};
    writer->info.header.name = arena_copy_text(&writer->arena, header->name ? header->name : "", error);
    writer->is_started = writer->info.header.name && file_lock_discard_partial(&writer->lock, error);
    return writer->is_started || prefix_path(writer, error);
}

static bool cut_after(BakeWriter *writer, int last_frame, Error *error)
{
    Store *store = writer->store;
    BakeInfo *info = &writer->info;
    if (!begin(writer, error) || !store_get_summary(store, &writer->arena, info, error))
        return false;
    if (last_frame > info->frame_end || last_frame < info->header.frame_start - 1)
        return error_set(error, "it has no frame %d to continue from", last_frame);
    *info = (BakeInfo){.header = info->header, .frame_end = last_frame};
    for (int number = info->header.frame_start; number <= last_frame; number++) {
        FrameHashes hashes;
        if (!store_get_hashes(store, number, &hashes, error))
            return false;
        info->digest = hash_chain(info->digest, hashes.digest);
    }
    for (StoreTable table = TABLE_DIGESTS; table < TABLE_COUNT; table++)
        if (!store_keep_only(store, table, INT_MIN, last_frame, error))
            return false;
    return commit(writer, error);
}

bool bake_writer_continue(BakeWriter *writer, bool from_partial, int last_frame, Error *error)
{
    const FileLock *lock = &writer->lock;
    close_partial(writer);
    writer->is_started =
        (from_partial || (file_lock_discard_partial(lock, error) && file_lock_copy_to_draft(lock, error) &&
                          file_lock_promote_draft(lock, error))) &&
        open_partial(writer, error) && cut_after(writer, last_frame, error);
    return writer->is_started || prefix_path(writer, error);
}

static bool create_partial(BakeWriter *writer, const Frame *first, Error *error)
{
    size_t size = 0;
    for (int i = 0; first && i < first->channel_count; i++)
        size += channel_size(&first->channels[i]);
    return store_create(writer->lock.draft, size >= LARGE_FRAME ? LARGE_PAGE : SMALL_PAGE, &writer->info, error) &&
           file_lock_promote_draft(&writer->lock, error) && open_partial(writer, error);
}

/* `frame` is the one about to be added, or NULL. */
static bool get_ready(BakeWriter *writer, const Frame *frame, Error *error)
{
    background_wait(writer->background);
    if (!writer->is_started)
        return error_set(error, "it has not been started");
    if (writer->waiting.is_unreported) {
        writer->waiting.is_unreported = false;
        return catch_up(writer, error);
    }
    return (writer->store || create_partial(writer, frame, error)) && begin(writer, error);
}

/* Of the frame that the encoder has taken. Its row is left waiting. */
static bool finish_frame(BakeWriter *writer, Error *error)
{
    Buffer *row = &writer->row;
    const int number = writer->encoder.number;
    Hash digest;
    store_start_row(row);
    if (!frame_encoder_finish(&writer->encoder, row, &digest, error) || !catch_up(writer, error))
        return false;
    const Buffer encoded = *row;
    *row = writer->waiting.row;
    writer->waiting.row = encoded;
    store_start_row(row);
    buffer_write(row, &(FrameHashes){digest, writer->encoder.layout_hash}, sizeof(FrameHashes));
    if (!store_put(writer->store, TABLE_DIGESTS, number, row, error)) {
        buffer_clear(&writer->waiting.row);
        return false;
    }
    writer->info.frame_end = number;
    writer->info.digest = hash_chain(writer->info.digest, digest);
    return true;
}

static void finish_in_background(void *context)
{
    BakeWriter *writer = context;
    WaitingRow *waiting = &writer->waiting;
    Error error;
    if (finish_frame(writer, &error)) {
        put_waiting_row(writer);
    } else {
        buffer_clear(&waiting->row);
        waiting->failed = true;
        waiting->error = error;
    }
    waiting->is_unreported = waiting->failed;
}

static bool has_background(BakeWriter *writer)
{
    const size_t size = writer->encoder.values.size;
    const bool pays = size >= LEAST_BACKGROUND_BYTES && writer->idle_seconds >= LEAST_IDLE_SECONDS * (double)size;
    return writer->host->cpu.threads > 1 && pays && (writer->background || (writer->background = background_new()));
}

static bool add_frame(BakeWriter *writer, const Frame *frame, Error *error)
{
    if (frame->number != writer->info.frame_end + 1)
        return error_set(error, "frame %d does not follow frame %d", frame->number, writer->info.frame_end);
    if (!frame_encoder_take(&writer->encoder, frame, error))
        return false;
    const bool in_background = has_background(writer);
    writer->encoder.threads = in_background ? 1 : writer->host->cpu.threads;
    if (in_background)
        background_start(writer->background, finish_in_background, writer);
    return in_background || finish_frame(writer, error);
}

void bake_writer_expect_idle(BakeWriter *writer, double seconds)
{
    writer->idle_seconds = seconds;
}

bool bake_writer_add(BakeWriter *writer, const Frame *frame, Error *error)
{
    return (get_ready(writer, frame, error) && add_frame(writer, frame, error)) || prefix_path(writer, error);
}

static bool add_checkpoint(BakeWriter *writer, Bytes checkpoint, Error *error)
{
    Store *store = writer->store;
    int oldest;
    bool found;
    if (checkpoint.size > BLOCK_SIZE_LIMIT)
        host_log(writer->host, LOG_DETAIL, "%s: the state is too large for a checkpoint", writer->lock.path);
    if (checkpoint.size == 0 || checkpoint.size > BLOCK_SIZE_LIMIT)
        return true;
    return store_put_block(store, TABLE_CHECKPOINTS, writer->info.frame_end, checkpoint, error) &&
           store_find_last(store, TABLE_CHECKPOINTS, CHECKPOINTS_KEPT - 1, &oldest, &found, error) &&
           (!found || store_keep_only(store, TABLE_CHECKPOINTS, oldest, INT_MAX, error));
}

bool bake_writer_commit(BakeWriter *writer, Bytes provenance, Bytes checkpoint, Error *error)
{
    return (get_ready(writer, NULL, error) &&
            store_put_block(writer->store, TABLE_RECORDS, RECORD_PROVENANCE, provenance, error) &&
            add_checkpoint(writer, checkpoint, error) && commit(writer, error)) ||
           prefix_path(writer, error);
}

bool bake_writer_finish(BakeWriter *writer, Hash *digest, Error *error)
{
    if (!get_ready(writer, NULL, error))
        return prefix_path(writer, error);
    writer->info.complete = true;
    if (!commit(writer, error))
        return prefix_path(writer, error);
    close_partial(writer);
    *digest = writer->info.digest;
    return file_lock_promote_partial(&writer->lock, error) || prefix_path(writer, error);
}

void bake_writer_close(BakeWriter *writer)
{
    if (!writer)
        return;
    Error ignored;
    const bool is_empty = writer->is_started && !writer->has_committed_frames;
    close_partial(writer);
    if (is_empty)
        file_lock_discard_partial(&writer->lock, &ignored);
    background_free(writer->background);
    file_lock_release(&writer->lock);
    buffer_free(&writer->row);
    arena_free(&writer->arena);
    free(writer);
}
