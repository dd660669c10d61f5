/* What engine.record has been given during one frame. A zeroed Records is empty and ready. */
#pragma once

#include "bake/frame.h"
#include "core/value.h"

typedef struct Records {
    Channel *channels; /* in the order first recorded */
    int count, capacity;
    NameTable names;
    Arena arena;
} Records;

/* A number, a vec3, a quat, or a list of one of those. It replaces what the name had. */
bool records_set(Records *records, const char *name, const Value *value, Error *error);

bool records_capture(const Records *records, Frame *frame, Error *error);
void records_clear(Records *records);
void records_free(Records *records);
