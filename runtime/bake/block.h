/* A block is a run of bytes with its size, compressed by zstd where that pays. */
#pragma once

#include "core/buffer.h"

/* The most that a block, or the values of one frame, may hold: SQLite stores up to 10^9 bytes in a row. */
#define BLOCK_SIZE_LIMIT INT64_C(900000000)

/* zstd's working memory, made on first use. A zeroed Packer is ready. */
typedef struct Packer {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
} Packer;

/* Both append a block to `out`. The second is tuned for a byte plane of residuals. */
bool block_write(Packer *packer, Bytes bytes, Buffer *out, Error *error);
bool block_write_plane(Packer *packer, Bytes bytes, Buffer *out, Error *error);

/* Replaces the contents of `out` with those of the next block. */
bool block_read(Packer *packer, Reader *in, Buffer *out, Error *error);

void packer_free(Packer *packer);
