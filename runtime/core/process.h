/* Child processes. They start through posix_spawn, never a shell or a bare fork, after which OpenMP hangs. */
#pragma once

#include "core/buffer.h"

#include <sys/types.h>

typedef struct ProcessDefinition {
    const char *const *arguments; /* ends in NULL; the first is looked for in PATH */
    const char *const *variables; /* "NAME=VALUE" to add to the environment, ending in NULL; or NULL */
    bool pipe_input;              /* otherwise it reads /dev/null */
    bool pipe_output;             /* otherwise it shares ours */
    bool errors_to_output;        /* otherwise it shares our standard error */
} ProcessDefinition;

typedef struct Process {
    pid_t id;
    int input, output; /* our ends of the pipes, or -1 */
} Process;

bool process_start(Process *process, const ProcessDefinition *definition, Error *error);

/* Fails, rather than raising SIGPIPE, where the child has gone. */
bool process_write(Process *process, Bytes bytes, Error *error);

/* Appends all that the child writes, up to its end. Fails after `seconds`, unless that is 0. */
bool process_read_all(Process *process, Buffer *output, double seconds, Error *error);

/* Closes the pipes and waits. Returns the exit status, or 128 plus the signal that ended it. */
int process_wait(Process *process);
void process_kill(Process *process); /* and waits */

/* The path of this program, for starting it again. */
enum { PROCESS_PATH_SIZE = 4096 };
bool process_own_path(char path[PROCESS_PATH_SIZE], Error *error);
