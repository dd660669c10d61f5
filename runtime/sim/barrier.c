#include "sim/barrier.h"

#include "core/cpu.h"

#include <sched.h>

#define SPIN_SECONDS 200e-6 /* longer than threads with equal shares drift apart in a substep */
#define BRIEF_SPIN_SECONDS 3e-6

static void open_barrier(Barrier *barrier)
{
    atomic_store(&barrier->arrived, 0);
    pthread_mutex_lock(&barrier->mutex);
    atomic_fetch_add(&barrier->round, 1);
    pthread_mutex_unlock(&barrier->mutex);
    pthread_cond_broadcast(&barrier->opened);
}

static void sleep_through(Barrier *barrier, unsigned round)
{
    pthread_mutex_lock(&barrier->mutex);
    while (atomic_load(&barrier->round) == round)
        pthread_cond_wait(&barrier->opened, &barrier->mutex);
    pthread_mutex_unlock(&barrier->mutex);
}

void barrier_wait(Barrier *barrier, int count)
{
    const unsigned round = atomic_load(&barrier->round);
    if (atomic_fetch_add(&barrier->arrived, 1) + 1 == count) {
        open_barrier(barrier);
        return;
    }
    const double start = clock_seconds();
    while (atomic_load(&barrier->round) == round) {
        const double waited = clock_seconds() - start;
        if (waited > (barrier->spins_briefly ? BRIEF_SPIN_SECONDS : SPIN_SECONDS))
            sleep_through(barrier, round);
        else if (waited > BRIEF_SPIN_SECONDS)
            sched_yield(); /* the thread that is awaited may have been put on this very core */
    }
}
