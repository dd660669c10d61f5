/* Bytes being written, and bytes being read. Both remember a failure, so a run of calls needs one check at its end.
 * Numbers are little-endian, as is every machine that the runtime builds on. */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

/* A view of someone else's bytes. */
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* A zeroed Buffer is empty and ready. A terminator always follows the contents, so it also builds text. */
typedef struct Buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed; /* memory ran out; later writes did nothing */
} Buffer;

/* Appends `size` uninitialised bytes and returns them, or NULL. */
void *buffer_extend(Buffer *buffer, size_t size);
void buffer_write(Buffer *buffer, const void *data, size_t size);
void buffer_write_u8(Buffer *buffer, uint8_t value);
void buffer_write_u32(Buffer *buffer, uint32_t value);
void buffer_write_u64(Buffer *buffer, uint64_t value);
void buffer_write_f32(Buffer *buffer, float value);
void buffer_write_f64(Buffer *buffer, double value);
/* A u32 length, the bytes, and a zero. */
void buffer_write_text(Buffer *buffer, const char *text);
void buffer_print(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

bool buffer_check(const Buffer *buffer, Error *error);
Bytes buffer_bytes(const Buffer *buffer);
const char *buffer_text(const Buffer *buffer); /* never NULL */
void buffer_truncate(Buffer *buffer, size_t size);
void buffer_clear(Buffer *buffer); /* keeps the room, and forgets a failure */
void buffer_free(Buffer *buffer);

typedef struct Reader {
    Bytes rest;
    bool failed; /* a read passed the end, or was malformed; it and later ones gave zeros */
} Reader;

/* The next `count` items in place, at any alignment, or NULL. */
const void *reader_take(Reader *reader, size_t count, size_t size);
void reader_read(Reader *reader, void *out, size_t size);
uint8_t reader_u8(Reader *reader);
uint32_t reader_u32(Reader *reader);
uint64_t reader_u64(Reader *reader);
float reader_f32(Reader *reader);
double reader_f64(Reader *reader);
/* What buffer_write_text wrote, in place; "" on failure. */
const char *reader_text(Reader *reader);
