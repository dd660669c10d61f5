#include "core/background.h"

#include "core/thread.h"

#include <stdbool.h>
#include <stdlib.h>

enum { STACK_BYTES = 1 << 20 };

struct Background {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    void (*job)(void *context); /* NULL once it is done */
    void *context;
    bool is_ending;
};

static void *serve(void *context)
{
    Background *background = context;
    pthread_mutex_lock(&background->mutex);
    while (!background->is_ending) {
        if (!background->job) {
            pthread_cond_wait(&background->changed, &background->mutex);
            continue;
        }
        pthread_mutex_unlock(&background->mutex);
        background->job(background->context);
        pthread_mutex_lock(&background->mutex);
        background->job = NULL;
        pthread_cond_signal(&background->changed);
    }
    pthread_mutex_unlock(&background->mutex);
    return NULL;
}

Background *background_new(void)
{
    Background *background = malloc(sizeof *background);
    if (!background)
        return NULL;
    *background = (Background){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (thread_start(&background->thread, STACK_BYTES, serve, background) == 0)
        return background;
    free(background);
    return NULL;
}

void background_start(Background *background, void (*job)(void *context), void *context)
{
    pthread_mutex_lock(&background->mutex);
    background->job = job;
    background->context = context;
    pthread_mutex_unlock(&background->mutex);
    pthread_cond_signal(&background->changed);
}

void background_wait(Background *background)
{
    if (!background)
        return;
    pthread_mutex_lock(&background->mutex);
    while (background->job)
        pthread_cond_wait(&background->changed, &background->mutex);
    pthread_mutex_unlock(&background->mutex);
}

void background_free(Background *background)
{
    if (!background)
        return;
    background_wait(background);
    pthread_mutex_lock(&background->mutex);
    background->is_ending = true;
    pthread_mutex_unlock(&background->mutex);
    pthread_cond_signal(&background->changed);
    pthread_join(background->thread, NULL);
    free(background);
}
