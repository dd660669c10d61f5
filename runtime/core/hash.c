#include "core/hash.h"

#include "core/file.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

enum { PIECE_SIZE = 1 << 16 };

static Hash from_xxhash(XXH128_hash_t value)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, value);
    Hash hash;
    memcpy(hash.bytes, canonical.digest, HASH_SIZE);
    return hash;
}

Hash hash_bytes(const void *data, size_t size)
{
    return from_xxhash(XXH3_128bits(data, size));
}

Hash hash_chain(Hash a, Hash b)
{
    const Hash both[] = {a, b};
    return hash_bytes(both, sizeof both);
}

bool hash_equal(Hash a, Hash b)
{
    return memcmp(a.bytes, b.bytes, HASH_SIZE) == 0;
}

bool hash_is_zero(Hash hash)
{
    return hash_equal(hash, (Hash){{0}});
}

const char *hash_text(char out[HASH_TEXT_SIZE], Hash hash)
{
    for (size_t i = 0; i < HASH_SIZE; i++)
        snprintf(out + 2 * i, 3, "%02x", hash.bytes[i]);
    return out;
}

bool hash_file(const char *path, Hash *hash, Error *error)
{
    int64_t size;
    FILE *file = file_open_regular(path, &size, error);
    if (!file)
        return false;
    XXH3_state_t *state = XXH3_createState();
    bool read = state && XXH3_128bits_reset(state) == XXH_OK;
    while (read && !feof(file)) {
        char piece[PIECE_SIZE];
        XXH3_128bits_update(state, piece, fread(piece, 1, sizeof piece, file));
        read = !ferror(file);
    }
    if (read)
        *hash = from_xxhash(XXH3_128bits_digest(state));
    else
        error_format(error, "%s: cannot read it: %s", path, strerror(errno));
    XXH3_freeState(state);
    fclose(file);
    return read;
}
