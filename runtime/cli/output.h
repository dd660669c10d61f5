/* Results on their way to standard output. */
#pragma once

#include "core/value.h"

/* Writes the text out and empties the buffer. */
bool print_buffer(Buffer *text, Error *error);

/* Nil, booleans, numbers, text and tables of them. A table with no fields is a list, and a number that is not finite
 * is null. */
bool print_json(const Value *value, Error *error);
