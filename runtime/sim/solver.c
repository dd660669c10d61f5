/* Shares a step's islands among threads. A large island has them all in turn; the rest are jobs that each thread takes
 * from a list. */
#include "sim/solver.h"

#include "core/memory.h"
#include "sim/contact_partners.h"
#include "sim/island_step.h"
#include "sim/loads.h"
#include "sim/planner.h"
#include "sim/rigid/links.h"
#include "sim/slice.h"
#include "sim/tolerances.h"

#include <omp.h>
#include <time.h>

enum {
    TEAM_BLOCKS = 384,        /* of an island, for each thread: with fewer, they mostly wait for one another */
    SURFACE_COST = 10,        /* of a block with surface contact, in blocks without */
    RIGID_COST = 8,           /* of a rigid body, likewise */
    LEAST_SHARED_WORK = 4000, /* blocks times substeps: less is done before another thread has woken */
};

/* The back-off. Where other programs have the cores, threads lose more in waiting for one another than they gain. Once
 * they have failed to be this many times as fast as one, the solver keeps to one for some times what that cost: none at
 * first, and more as it goes on happening. */
#define LEAST_SPEEDUP 1.2
#define LONGEST_BACK_OFF 31.0

/* An island that took this many times the mean in the last step goes early, so that no thread ends long after the rest.
 */
#define SLOW_ISLAND 1.25

struct Solver {
    Partners partners;
    RigidLinks rigid_links;
    Loads loads;
    Islands islands;
    Worker *workers;
    int worker_capacity;
    double *island_seconds; /* by island: what it took when last it was a job */
    int *jobs;              /* the islands, in the order in which threads take them */
    int seconds_capacity, job_capacity;
    double back_off;    /* how many times its cost the next failure is waited out for */
    double alone_until; /* by clock_seconds */
};

Solver *solver_new(Error *error)
{
    return NEW(Solver, 1, error);
}

void solver_free(Solver *solver)
{
    if (!solver)
        return;
    for (int i = 0; i < solver->worker_capacity; i++)
        worker_free(&solver->workers[i]);
    free(solver->workers);
    free(solver->island_seconds);
    free(solver->jobs);
    partners_free(&solver->partners);
    rigid_links_free(&solver->rigid_links);
    loads_free(&solver->loads);
    islands_free(&solver->islands);
    free(solver);
}

/* A thread that may take any island needs room for each. One that only helps in teams takes no chain's scratch. */
static bool prepare_workers(Solver *solver, int threads, Error *error)
{
    const Islands *islands = &solver->islands;
    if (!RESERVE(solver->workers, solver->worker_capacity, threads, error) ||
        !RESERVE(solver->island_seconds, solver->seconds_capacity, islands->count, error) ||
        !RESERVE(solver->jobs, solver->job_capacity, islands->count, error))
        return false;
    for (int thread = 0; thread < threads; thread++)
        for (const Island *island = islands->items; island < islands->items + islands->count; island++) {
            const bool may_help = island->is_linked || !islands->groups[island->first_group].bodies[0]->layout->is_line;
            if ((thread < islands->count || may_help) &&
                !worker_reserve(&solver->workers[thread], islands, island, error))
                return false;
        }
    return true;
}

typedef struct IslandSize {
    int64_t work; /* in blocks */
    int partitions;
} IslandSize;

static IslandSize island_size(const Islands *islands, const Island *island)
{
    IslandSize size = {0, 0};
    for (int i = 0; i < island->group_count; i++) {
        const SoftBody *body = islands->groups[island->first_group + i].bodies[0];
        size.work += body->layout->is_line ? body->shape.point_count : 2 * body->shape.block_count;
        size.partitions += body->plan->partition_count;
        if (body->plan->uses_surface) {
            size.work += (int64_t)2 * SURFACE_COST * body->shape.block_count;
            size.partitions += body->plan->surface->mesh.leaf_count / LANE_COUNT;
        }
    }
    size.work = size.work * island->refinement / 2 + (int64_t)RIGID_COST * island->rigid.body_count;
    return size;
}

/* How many threads an island takes to itself. One that is a small share of the work does better as a job. */
static int team_size(IslandSize size, int64_t all_work, const Cpu *cpu, int threads)
{
    threads = int_min(threads, size.partitions);
    if (cpu->always_shares)
        return threads;
    if (size.work * 2 * threads <= all_work)
        return 1;
    return size.work / TEAM_BLOCKS >= threads ? threads : int_max(1, (int)(size.work / TEAM_BLOCKS));
}

static double thread_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void order_jobs(Solver *solver)
{
    const int count = solver->islands.count;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += solver->island_seconds[i];
    int listed = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < count; i++)
            if ((solver->island_seconds[i] * count > SLOW_ISLAND * sum) == (pass == 0))
                solver->jobs[listed++] = i;
}

static void take_jobs(Solver *solver, const SolverStep *step, atomic_int *next, Worker *worker)
{
    const Islands *islands = &solver->islands;
    double started = clock_seconds();
    for (int job = (*next)++; job < islands->count; job = (*next)++) {
        island_step(islands, &islands->items[solver->jobs[job]], step, TEAM_OF_ONE, worker);
        const double ended = clock_seconds();
        solver->island_seconds[solver->jobs[job]] = ended - started;
        started = ended;
    }
}

/* Several threads work on `island` together; or, where it is NULL, share all the islands. OpenMP's team is always the
 * whole one, even if some stay idle: it ends the threads that a smaller team leaves out, and would start them again
 * every step. */
static void run_together(Solver *solver, const SolverStep *step, int threads, const Island *island)
{
    const Islands *islands = &solver->islands;
    Barrier barrier = BARRIER_INITIALIZER;
    barrier.spins_briefly = step->host->cpu.always_shares;
    const double started = clock_seconds();
    double worked = 0;
    atomic_int next = 0;
    if (!island)
        order_jobs(solver);
#pragma omp parallel num_threads(step->host->cpu.threads) reduction(+ : worked)
    if (omp_get_thread_num() < threads) {
        const double before = thread_seconds();
        const Team team = {omp_get_thread_num(), int_min(threads, omp_get_num_threads()), &barrier};
        Worker *worker = &solver->workers[team.index];
        if (island) {
            island_step(islands, island, step, team, solver->workers);
        } else if (step->host->cpu.always_shares) {
            for (int i = team.index; i < islands->count; i += team.count)
                island_step(islands, &islands->items[i], step, TEAM_OF_ONE, worker);
        } else {
            take_jobs(solver, step, &next, worker);
        }
        worked += thread_seconds() - before;
    }
    const double ended = clock_seconds(), lost = ended - started - worked / LEAST_SPEEDUP;
    solver->alone_until = ended + solver->back_off * lost;
    solver->back_off = lost > 0 ? fmin(2 * solver->back_off + 1, LONGEST_BACK_OFF) : solver->back_off / 2;
}

static void run_islands(Solver *solver, const SolverStep *step, int threads)
{
    Islands *islands = &solver->islands;
    const Cpu *cpu = &step->host->cpu;
    int64_t all_work = 0, left_work = 0;
    for (int i = 0; i < islands->count; i++)
        all_work += island_size(islands, &islands->items[i]).work;
    int left = 0;
    for (int i = 0; i < islands->count; i++) {
        const IslandSize size = island_size(islands, &islands->items[i]);
        const int team = team_size(size, all_work, cpu, threads);
        if (team > 1) {
            run_together(solver, step, team, &islands->items[i]);
        } else {
            left_work += size.work;
            islands->items[left++] = islands->items[i];
        }
    }
    islands->count = left;
    const bool pays = left_work * schedule_make(step, 1).substep_count >= LEAST_SHARED_WORK;
    if (threads > 1 && left > 1 && (pays || cpu->always_shares))
        run_together(solver, step, int_min(threads, left), NULL);
    else
        for (int i = 0; i < left; i++)
            island_step(islands, &islands->items[i], step, TEAM_OF_ONE, &solver->workers[0]);
}

static bool check_outcome(Solver *solver, const SolverBodies *all, const SolverStep *step, int *culprit, Error *error)
{
    bool halted = false;
    for (int i = 0; i < solver->worker_capacity; i++) {
        halted = halted || solver->workers[i].rigid.halted;
        solver->workers[i].rigid.halted = false;
    }
    for (int i = 0; i < all->count; i++) {
        const SoftBodyPlan *plan = all->bodies[i]->plan;
        halted = halted || plan->halted;
        if (plan->lost_slot >= 0) {
            *culprit = i;
            return error_set(error, "point %d is no longer finite; look for a huge force, speed or size",
                             all->bodies[i]->points[plan->lost_slot] + 1);
        }
    }
    for (int i = 0; i < all->rigid_count; i++)
        if (!rigid_body_is_finite(all->rigids[i])) {
            *culprit = all->count + i;
            return error_set(error, "its place is no longer finite; look for a huge force, speed or size");
        }
    return !halted || (host_continue(step->host, error) && error_set(error, "the step ran out of time"));
}

static bool prepare(Solver *solver, const SolverBodies *all, const SolverStep *step, int threads, Error *error)
{
    for (int i = 0; i < all->count; i++)
        if (!planner_prepare(all->bodies[i], error))
            return false;
    Partners *partners = &solver->partners;
    RigidLinks *rigid = &solver->rigid_links;
    Loads *loads = &solver->loads;
    return collider_set_index(step->colliders, error) &&
           partners_find(partners, all->bodies, all->count, all->links, all->link_count, step, error) &&
           rigid_links_find(rigid, all, partners->links, partners->link_count, step, error) &&
           loads_link(loads, all, partners, rigid, error) &&
           islands_build(&solver->islands, all, loads->links, loads->link_count, step->world, error) &&
           loads_prepare(loads, &solver->islands, all, step, error) && prepare_workers(solver, threads, error);
}

bool solver_advance(Solver *solver, const SolverBodies *bodies, const SolverStep *step, int *culprit, Error *error)
{
    *culprit = -1;
    /* Below this, the speed of a pin is out of a float's range. */
    if (step->seconds < 1e-15 || bodies->count + bodies->rigid_count == 0) {
        for (int i = 0; i < bodies->count; i++)
            soft_body_jump_pins(bodies->bodies[i]);
        return true;
    }
    if (step->seconds > LONGEST_STEP)
        return error_set(error, "a step of %g s is more than the limit of %g s for bodies", step->seconds,
                         LONGEST_STEP);
    const Cpu *cpu = &step->host->cpu;
    const int threads = int_max(1, cpu->threads);
    if (!prepare(solver, bodies, step, threads, error))
        return false;
    const bool backs_off = threads > 1 && !cpu->always_shares && clock_seconds() < solver->alone_until;
    run_islands(solver, step, backs_off ? 1 : threads);
    for (int i = 0; i < bodies->tie_count; i++)
        tie_end_step(&bodies->ties[i]);
    bool has_room = true;
    for (int thread = 0; thread < threads; thread++)
        has_room = worker_check(&solver->workers[thread], error) && has_room;
    return has_room && check_outcome(solver, bodies, step, culprit, error);
}
