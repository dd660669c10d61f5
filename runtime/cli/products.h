/* What `render` and `export` share: each makes files from the bake that is its operand. */
#pragma once

#include "bake/reader.h"
#include "cli/command.h"

typedef bool (*ProductWriter)(BakeReader *reader, const char *path, const Invocation *invocation, Error *error);

/* Stops at the first that fails, or that would replace a bake or one of its sources. */
ExitStatus products_write(const Invocation *invocation, PathList files, ProductWriter write, Error *error);
