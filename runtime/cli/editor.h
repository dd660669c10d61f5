/* Reading lines: on a terminal through libedit, with history and completion, and otherwise plainly. */
#pragma once

#include "core/buffer.h"
#include "core/host.h"

#include <histedit.h>

typedef struct Editor {
    /* For the text before the cursor: what to add, and the choices, a line each, where there are several. */
    void (*complete)(void *context, const char *text, Buffer *addition, Buffer *choices);
    void *context;
    const char *prompt;

    EditLine *line; /* NULL where standard input is no terminal */
    History *history;
    Buffer history_file;
} Editor;

/* With the first two members filled and the rest zeroed. It must not move afterwards. */
void editor_open(Editor *editor);
void editor_close(Editor *editor);

/* Appends the next line, with its end. False at the end of the input, and when a signal breaks in. */
bool editor_read(Editor *editor, const char *prompt, Buffer *text);
