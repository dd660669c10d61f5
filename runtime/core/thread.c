#include "core/thread.h"

#include <signal.h>

int thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *context), void *context)
{
    pthread_attr_t attributes;
    int cause = pthread_attr_init(&attributes);
    if (cause != 0)
        return cause;
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    cause = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return cause;
}
