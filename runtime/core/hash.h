/* Content hashes: XXH3 at 128 bits, in xxHash's canonical (big-endian) byte order. */
#pragma once

#include "core/buffer.h"

enum { HASH_SIZE = 16, HASH_TEXT_SIZE = 2 * HASH_SIZE + 1 };

typedef struct Hash {
    uint8_t bytes[HASH_SIZE];
} Hash;

Hash hash_bytes(const void *data, size_t size);
/* The hash of the 32 bytes of `a` then `b`. */
Hash hash_chain(Hash a, Hash b);
bool hash_equal(Hash a, Hash b);
bool hash_is_zero(Hash hash);
/* Lower-case hexadecimal. Returns `out`. */
const char *hash_text(char out[HASH_TEXT_SIZE], Hash hash);

/* The hash of a file's contents, read in pieces. */
bool hash_file(const char *path, Hash *hash, Error *error);
