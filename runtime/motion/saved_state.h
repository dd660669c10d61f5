/* A state that a script holds as bytes ends in a hash of itself and of whose it is, so that no others are restored. */
#pragma once

#include "core/buffer.h"
#include "core/hash.h"

/* Appends that hash to all that `state` holds. */
bool saved_state_seal(Buffer *state, Hash owner, Error *error);

/* Takes it off again. False where it is missing or wrong. */
bool saved_state_unseal(Bytes *state, Hash owner);
