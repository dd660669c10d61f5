/* Starting a thread that works beside the one that runs the scripts. */
#pragma once

#include <pthread.h>

/* It leaves every signal to that thread, but for the SIGPIPE of its own writes. Its stack counts toward a limit on
 * memory. Returns 0, or an errno. */
int thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *context), void *context);
