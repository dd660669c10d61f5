/* A block is its size, its stored size, and the stored bytes: a zstd frame, unless the two sizes are equal. */
#include "bake/block.h"

#include "core/limit.h"

#include <string.h>
#include <zstd.h>

enum {
    LEVEL = 1,
    SMALLEST_TO_COMPRESS = 64,
    BEST_RATIO = 32768, /* zstd spends at least 4 bytes on 128 KB */
};

static bool compress(Packer *packer, Bytes bytes, Buffer *out, Error *error)
{
    if (!packer->compressor && !(packer->compressor = ZSTD_createCCtx()))
        return error_set(error, "out of memory for compressing");
    const size_t start = out->size, room = ZSTD_compressBound(bytes.size);
    void *target = buffer_extend(out, room);
    if (!target)
        return buffer_check(out, error);
    const size_t size = ZSTD_compressCCtx(packer->compressor, target, room, bytes.data, bytes.size, LEVEL);
    if (ZSTD_isError(size))
        return error_set(error, "cannot compress: %s", ZSTD_getErrorName(size));
    buffer_truncate(out, start + (size < bytes.size ? size : 0));
    return true;
}

bool block_write(Packer *packer, Bytes bytes, Buffer *out, Error *error)
{
    if (!limit_check((int64_t)bytes.size, BLOCK_SIZE_LIMIT, "bytes in one piece of a bake", error))
        return false;
    buffer_write_u32(out, (uint32_t)bytes.size);
    buffer_write_u32(out, 0);
    const size_t start = out->size;
    if (bytes.size >= SMALLEST_TO_COMPRESS && !compress(packer, bytes, out, error))
        return false;
    if (out->size == start)
        buffer_write(out, bytes.data, bytes.size);
    if (!buffer_check(out, error))
        return false;
    const uint32_t stored = (uint32_t)(out->size - start);
    memcpy(out->data + start - sizeof stored, &stored, sizeof stored);
    return true;
}

bool block_read(Packer *packer, Reader *in, Buffer *out, Error *error)
{
    const size_t size = reader_u32(in), stored = reader_u32(in);
    const void *source = reader_take(in, stored, 1);
    if (in->failed || stored > size || size > BLOCK_SIZE_LIMIT || size > stored * BEST_RATIO)
        return error_set(error, "a block has an impossible size");
    buffer_clear(out);
    if (stored == size) {
        buffer_write(out, source, size);
        return buffer_check(out, error);
    }
    if (!packer->decompressor && !(packer->decompressor = ZSTD_createDCtx()))
        return error_set(error, "out of memory for decompressing");
    void *target = buffer_extend(out, size);
    if (!target)
        return buffer_check(out, error);
    return ZSTD_decompressDCtx(packer->decompressor, target, size, source, stored) == size ||
           error_set(error, "a block does not decompress");
}

void packer_free(Packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    *packer = (Packer){0};
}
