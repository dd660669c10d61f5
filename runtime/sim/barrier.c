#include "sim/barrier.h"

#include "core/cpu.h"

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

void barrier_wait(Barrier *barrier, int count)
{
    const unsigned round = atomic_load(&barrier->round);
    if (atomic_fetch_add(&barrier->arrived, 1) + 1 == count) {
        open_barrier(barrier);
        return;
    }
    const double deadline = clock_seconds() + (barrier->spins_briefly ? BRIEF_SPIN_SECONDS : SPIN_SECONDS);
    while (clock_seconds() < deadline)
        if (atomic_load(&barrier->round) != round)
            return;
    pthread_mutex_lock(&barrier->mutex);
    while (atomic_load(&barrier->round) == round)
        pthread_cond_wait(&barrier->opened, &barrier->mutex);
    pthread_mutex_unlock(&barrier->mutex);
}
