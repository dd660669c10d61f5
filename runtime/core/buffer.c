#include "core/buffer.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are written in the machine's byte order");

enum { FIRST_CAPACITY = 256, SHORT_PRINT = 256 };

static bool make_room(Buffer *buffer, size_t size)
{
    if (size > PTRDIFF_MAX / 2 - buffer->size)
        return false;
    const size_t needed = buffer->size + size + 1;
    if (needed <= buffer->capacity)
        return true;
    size_t capacity = buffer->capacity ? buffer->capacity + buffer->capacity / 2 : FIRST_CAPACITY;
    capacity = capacity < needed ? needed : capacity;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(Buffer *buffer, size_t size)
{
    if (buffer->failed || !make_room(buffer, size)) {
        buffer->failed = true;
        return NULL;
    }
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = 0;
    return added;
}

void buffer_write(Buffer *buffer, const void *data, size_t size)
{
    void *added = buffer_extend(buffer, size);
    if (added && size > 0)
        memcpy(added, data, size);
}

#define DEFINE_NUMBER(suffix, type)                                                                                    \
    void buffer_write_##suffix(Buffer *buffer, type value)                                                             \
    {                                                                                                                  \
        buffer_write(buffer, &value, sizeof value);                                                                    \
    }                                                                                                                  \
    type reader_##suffix(Reader *reader)                                                                               \
    {                                                                                                                  \
        type value;                                                                                                    \
        reader_read(reader, &value, sizeof value);                                                                     \
        return value;                                                                                                  \
    }

DEFINE_NUMBER(u8, uint8_t)
DEFINE_NUMBER(u32, uint32_t)
DEFINE_NUMBER(u64, uint64_t)
DEFINE_NUMBER(f32, float)
DEFINE_NUMBER(f64, double)

void buffer_write_text(Buffer *buffer, const char *text)
{
    const size_t length = strlen(text);
    buffer_write_u32(buffer, (uint32_t)length);
    buffer_write(buffer, text, length + 1);
}

void buffer_print(Buffer *buffer, const char *format, ...)
{
    char text[SHORT_PRINT];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < sizeof text) {
        buffer_write(buffer, text, length);
        return;
    }
    char *added = buffer_extend(buffer, length);
    if (added) {
        va_start(arguments, format);
        vsnprintf(added, length + 1, format, arguments);
        va_end(arguments);
    }
}

bool buffer_check(const Buffer *buffer, Error *error)
{
    return !buffer->failed || error_set(error, "not enough memory; [limits] memory sets the cap");
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? (const char *)buffer->data : "";
}

void buffer_truncate(Buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = 0;
    }
}

void buffer_clear(Buffer *buffer)
{
    buffer_truncate(buffer, 0);
    buffer->failed = false;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

const void *reader_take(Reader *reader, size_t count, size_t size)
{
    size_t total;
    if (reader->failed || __builtin_mul_overflow(count, size, &total) || total > reader->rest.size) {
        reader->failed = true;
        return NULL;
    }
    if (total == 0)
        return "";
    const uint8_t *taken = reader->rest.data;
    reader->rest = (Bytes){taken + total, reader->rest.size - total};
    return taken;
}

void reader_read(Reader *reader, void *out, size_t size)
{
    const void *taken = reader_take(reader, size, 1);
    if (size == 0)
        return;
    if (taken)
        memcpy(out, taken, size);
    else
        memset(out, 0, size);
}

const char *reader_text(Reader *reader)
{
    const size_t length = reader_u32(reader);
    const char *text = reader_take(reader, length + 1, 1);
    if (text && memchr(text, 0, length + 1) == text + length)
        return text;
    reader->failed = true;
    return "";
}
