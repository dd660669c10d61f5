/* The threads that work on one island together, and the barrier at which they wait between stages.
 *
 * OpenMP's own barrier spins for milliseconds. Where the cores are shared with other programs, that takes the core from
 * the very thread that is awaited, and two threads become many times slower than one. This one soon goes to sleep. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct Barrier {
    atomic_int arrived;
    atomic_uint round;
    pthread_mutex_t mutex;
    pthread_cond_t opened;
    bool spins_briefly; /* for a team that stays together even on busy cores */
} Barrier;

#define BARRIER_INITIALIZER                                                                                            \
    {                                                                                                                  \
        .mutex = PTHREAD_MUTEX_INITIALIZER, .opened = PTHREAD_COND_INITIALIZER                                         \
    }

/* One thread's place among them. A team of one needs no barrier. */
typedef struct Team {
    int index, count;
    Barrier *barrier;
} Team;

#define TEAM_OF_ONE ((Team){.count = 1})

void barrier_wait(Barrier *barrier, int count);

/* Returns once all have called it, and each sees what the others wrote before. */
static inline void team_wait(Team team)
{
    if (team.count > 1)
        barrier_wait(team.barrier, team.count);
}
