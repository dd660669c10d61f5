#include "motion/saved_state.h"

#include <string.h>

bool saved_state_seal(Buffer *state, Hash owner, Error *error)
{
    const Hash hash = hash_chain(owner, hash_bytes(state->data, state->size));
    buffer_write(state, &hash, sizeof hash);
    return buffer_check(state, error);
}

bool saved_state_unseal(Bytes *state, Hash owner)
{
    if (state->size < HASH_SIZE)
        return false;
    state->size -= HASH_SIZE;
    const Hash hash = hash_chain(owner, hash_bytes(state->data, state->size));
    return memcmp(hash.bytes, state->data + state->size, HASH_SIZE) == 0;
}
