/* A thread that does one job at a time while its owner goes on. See thread.h for signals. */
#pragma once

typedef struct Background Background;

/* NULL where no thread can be started. */
Background *background_new(void);

/* After the last job has been waited for. */
void background_start(Background *background, void (*job)(void *context), void *context);

/* Both take NULL, and return once the last job is done. */
void background_wait(Background *background);
void background_free(Background *background);
