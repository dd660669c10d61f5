/* The one way that a function fails: it fills an Error and returns false or NULL. Nothing below the command line
 * prints or exits. Messages give the place, the cause, then the way out; callers add places on the way up. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { ERROR_MESSAGE_SIZE = 4096 };

/* Needs no initialising: it is read only after a failure. */
typedef struct Error {
    bool interrupted; /* the user asked to stop; nothing was wrong */
    char message[ERROR_MESSAGE_SIZE];
} Error;

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_format_before(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_format_after(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Each is false, so that `return error_set(...)` reports and fails. */
static inline bool error_failed(void)
{
    return false;
}
#define error_set(error, ...) (error_format(error, __VA_ARGS__), error_failed())
#define error_prefix(error, ...) (error_format_before(error, __VA_ARGS__), error_failed())
#define error_append(error, ...) (error_format_after(error, __VA_ARGS__), error_failed())
#define error_interrupt(error) (error_format(error, "interrupted"), (error)->interrupted = true, error_failed())

/* Whether the message starts with something like a path, and a colon. */
bool error_has_place(const Error *error);
