/* The rows that have fields of their own: the summary, and the hashes of a frame. */
#include "bake/store.h"

#include "core/limit.h"

bool store_put_summary(Store *store, const BakeInfo *info, Error *error)
{
    Buffer row = {0};
    store_start_row(&row);
    buffer_write_u32(&row, (uint32_t)info->header.frame_start);
    buffer_write_u32(&row, (uint32_t)info->frame_end);
    buffer_write_f64(&row, info->header.fps);
    buffer_write_u8(&row, info->complete);
    buffer_write(&row, &info->digest, sizeof info->digest);
    buffer_write_u32(&row, (uint32_t)info->header.solver_revision);
    buffer_write_text(&row, info->header.name);
    const bool ok = store_put(store, TABLE_RECORDS, RECORD_SUMMARY, &row, error);
    buffer_free(&row);
    return ok;
}

bool store_get_summary(Store *store, Arena *arena, BakeInfo *info, Error *error)
{
    Reader in = {0};
    BakeHeader *header = &info->header;
    if (!store_get(store, TABLE_RECORDS, RECORD_SUMMARY, &in.rest, error))
        return false;
    header->frame_start = (int32_t)reader_u32(&in);
    info->frame_end = (int32_t)reader_u32(&in);
    header->fps = reader_f64(&in);
    info->complete = reader_u8(&in);
    reader_read(&in, &info->digest, sizeof info->digest);
    header->solver_revision = (int32_t)reader_u32(&in);
    header->name = arena_copy_text(arena, reader_text(&in), error);
    if (in.failed || !isfinite(header->fps) || header->fps <= 0 || header->frame_start < -LIMIT_FRAME ||
        info->frame_end > LIMIT_FRAME || info->frame_end < header->frame_start - 1)
        return error_set(error, "the bake is damaged: its summary is malformed");
    return header->name;
}

bool store_get_hashes(Store *store, int number, FrameHashes *hashes, Error *error)
{
    Reader in = {0};
    if (!store_get(store, TABLE_DIGESTS, number, &in.rest, error))
        return false;
    reader_read(&in, hashes, sizeof *hashes);
    return !in.failed || error_set(error, "the bake is damaged: the digest of frame %d is malformed", number);
}
