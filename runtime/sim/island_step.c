/* Substeps go outside and bodies inside. Where nothing must see the whole island between two substeps, the loop is
 * fused: a partition ends one substep just before it begins the next, while it is in the cache. */
#include "sim/island_step.h"

#include "core/memory.h"
#include "sim/contact_pace.h"
#include "sim/loads.h"
#include "sim/self_collision.h"
#include "sim/skin_limits.h"
#include "sim/slice.h"
#include "sim/tolerances.h"

typedef struct GroupWork {
    GroupRun run;
    Contacts contacts[LANE_COUNT]; /* by body */
    const Layout *layout;
    size_t scratch_size;
    int first_partition, end_partition; /* this thread's */
} GroupWork;

typedef struct IslandRun {
    Schedule schedule;
    GroupWork *const *groups;
    int group_count;
    Team team;
    Worker *leader, *worker;
    int64_t searched, expiry; /* the substeps of the last search for surface contacts, and of the next at the latest */
    RigidSolver *rigid;       /* on the first thread of an island that has rigid bodies; or NULL */
    Load *load;               /* or NULL */
    int refinement;
    bool has_surfaces;
    bool collides;
    bool is_fused;
    int64_t first, end; /* the substeps of the slice under way */
} IslandRun;

/* Drivers and self-collision change velocities only. */
static void apply_forces(const IslandRun *island, int64_t substep)
{
    for (int i = 0; island->team.index == 0 && i < island->group_count; i++) {
        const GroupRun *run = &island->groups[i]->run;
        for (int lane = 0; lane < run->group->count; lane++) {
            SoftBody *body = run->group->bodies[lane];
            if (body->driver.apply)
                body->driver.apply(body->driver.context, body, schedule_substep(&island->schedule, substep));
            if (body->material.thickness == 0)
                continue;
            if ((substep - island->first) % SELF_COLLISION_SUBSTEPS == 0)
                KERNEL_FOR(run->simd, self_collision_search)(body);
            self_collision_solve(body);
        }
    }
    team_wait(island->team);
}

static void finish_partition(const IslandRun *island, GroupWork *work, int partition, int64_t substep)
{
    if (work->layout->update_velocities && !island->load)
        work->layout->update_velocities(&work->run, partition);
    for (int lane = 0; work->run.is_shared && lane < work->run.group->count; lane++) {
        SoftBody *body = work->run.group->bodies[lane];
        const BlockRange blocks = soft_body_partition(body, partition);
        const Substep ending = schedule_substep(&island->schedule, substep);
        if (body->limits)
            KERNEL_FOR(work->run.simd, skin_limits_solve)
        (body, partition, ending, (float)island->schedule.step->seconds);
        if (island->collides && body->material.shell == 0)
            KERNEL_FOR(work->run.simd, contacts_solve)(&work->contacts[lane], blocks.first, blocks.end, ending);
    }
}

static void predict_and_solve_partitions(const IslandRun *island, int64_t substep)
{
    for (int i = 0; i < island->group_count; i++) {
        GroupWork *work = island->groups[i];
        work->run.is_first = substep == island->first;
        work->run.is_last = substep + 1 == island->end;
        for (int partition = work->first_partition; partition < work->end_partition; partition++) {
            if (island->is_fused && substep > island->first)
                finish_partition(island, work, partition, substep - 1);
            work->layout->solve_partition(&work->run, partition);
        }
    }
    team_wait(island->team);
}

/* The anchors are placed here too, since no thread reads them meanwhile. */
static void solve_seams(const IslandRun *island, int64_t substep)
{
    for (int i = 0; i < island->group_count; i++) {
        const GroupWork *work = island->groups[i];
        if (work->first_partition == work->end_partition)
            continue;
        if (work->layout->solve_seams)
            work->layout->solve_seams(&work->run, work->first_partition, work->end_partition);
        if (work->first_partition == 0 && (island->collides || work->layout->update_velocities))
            for (int lane = 0; lane < work->run.group->count; lane++)
                slice_place_anchors(work->run.group->bodies[lane], &island->schedule, substep);
    }
    team_wait(island->team);
}

/* It needs every body's velocities, so those are updated here and not with contact. */
static void solve_rigging(const IslandRun *island)
{
    for (int i = 0; i < island->group_count; i++) {
        const GroupWork *work = island->groups[i];
        for (int partition = work->first_partition; work->layout->update_velocities && partition < work->end_partition;
             partition++)
            work->layout->update_velocities(&work->run, partition);
    }
    team_wait(island->team);
    if (island->team.index == 0)
        rigging_solve(&island->load->rigging, island->schedule.time);
    team_wait(island->team);
}

static void update_velocities_and_collide(const IslandRun *island, int64_t substep)
{
    for (int i = 0; i < island->group_count; i++) {
        GroupWork *work = island->groups[i];
        for (int partition = work->first_partition; partition < work->end_partition; partition++)
            finish_partition(island, work, partition, substep);
    }
    team_wait(island->team);
}

static SearchSpan search_span(const IslandRun *island, int64_t first, int64_t end)
{
    const Schedule *schedule = &island->schedule;
    return (SearchSpan){schedule->step, schedule_fraction(schedule, first), schedule_fraction(schedule, end)};
}

static void offer_rigid_bodies(const IslandRun *island, int64_t substeps)
{
    if (island->rigid)
        rigid_colliders_offer(&island->load->colliders, &island->leader->search,
                              island->schedule.time.seconds * (double)substeps, island->groups[0]->run.simd);
}

static int64_t usual_interval(const IslandRun *island)
{
    return (int64_t)SEARCH_SUBSTEPS * island->refinement;
}

static int64_t substeps_between_searches(const IslandRun *island, int64_t substep)
{
    if (island->team.index == 0)
        contact_pace_set(&island->leader->search, &island->schedule, island->refinement, substep - island->searched,
                         island->expiry - island->searched);
    team_wait(island->team);
    const int64_t interval = island->leader->search.interval;
    if (!island->load)
        return interval;
    const double most = fmin((double)interval, (double)usual_interval(island));
    return (int64_t)scalar_clamp(island->load->rigging.search_seconds / island->schedule.time.seconds, 1, most);
}

/* The pace is checked on the way too, since what was slow may have been let go. */
static void find_surface_contacts(IslandRun *island, int64_t substep)
{
    const bool has_expired = substep == island->expiry;
    if (!has_expired && (substep - island->searched) % usual_interval(island) != 0)
        return;
    const int64_t interval = substeps_between_searches(island, substep);
    if (!has_expired && substep - island->searched < interval)
        return;
    island->searched = substep;
    island->expiry = substep + interval < island->end ? substep + interval : island->end;
    offer_rigid_bodies(island, island->expiry - substep);
    contact_search_find(&island->leader->search, search_span(island, substep, island->expiry), island->team,
                        &island->worker->findings);
    if (!island->load)
        return;
    if (island->team.index == 0)
        load_contacts_take(&island->load->contacts, &island->leader->search, substep > island->first);
    team_wait(island->team);
}

static void solve_surface_contacts(const IslandRun *island, int64_t substep)
{
    ContactSearch *search = &island->leader->search;
    if (island->team.index == 0) {
        const double seconds = island->schedule.time.seconds;
        const int64_t taken = substep + 1 - island->searched, awake = (taken - 1) % usual_interval(island) + 1;
        const bool may_sleep = !island->load && (awake == usual_interval(island) || substep + 1 == island->expiry);
        const double elapsed = seconds * (double)taken;
        if (island->load)
            load_contacts_solve(&island->load->contacts, seconds, elapsed);
        const ContactProblem problem = {.bodies = search->bodies,
                                        .body_count = search->body_count,
                                        .contacts = search->contacts.contacts,
                                        .contact_count = search->contacts.contact_count,
                                        .is_pressed = search->is_pressed,
                                        .has_dozed = taken > awake,
                                        .awake = may_sleep ? (float)(seconds * (double)awake) : 0,
                                        .seconds = (float)seconds,
                                        .elapsed = (float)elapsed};
        if (contact_solver_reserve(&island->leader->contact_solver, search->particle_count, problem.contact_count))
            KERNEL_FOR(island->groups[0]->run.simd, contact_solver_solve)(&island->leader->contact_solver, &problem);
        else
            search->contacts.lacks_memory = true;
    }
    team_wait(island->team);
}

static void take_substeps(IslandRun *island)
{
    for (int64_t substep = island->first; substep < island->end; substep++) {
        if (island->rigid)
            rigid_solver_predict(island->rigid, &island->schedule, substep);
        if (!island->is_fused)
            apply_forces(island, substep);
        if (island->has_surfaces)
            find_surface_contacts(island, substep);
        predict_and_solve_partitions(island, substep);
        solve_seams(island, substep);
        if (island->load)
            solve_rigging(island);
        if (!island->is_fused || substep + 1 == island->end)
            update_velocities_and_collide(island, substep);
        if (island->has_surfaces)
            solve_surface_contacts(island, substep);
        if (island->rigid)
            rigid_solver_solve(island->rigid, &island->schedule);
    }
    if (island->rigid)
        rigid_solver_close(island->rigid, &island->schedule, island->end);
}

/* False where the step must go no further. */
static bool begin_slice(IslandRun *island)
{
    for (int i = 0; island->team.index == 0 && i < island->group_count; i++)
        for (int lane = 0; lane < island->groups[i]->run.group->count; lane++)
            slice_begin(island->groups[i]->run.group->bodies[lane], &island->schedule, island->first);
    if (island->load && island->team.index == 0)
        rigging_begin_slice(&island->load->rigging);
    team_wait(island->team);
    for (int i = 0; i < island->group_count; i++) {
        GroupWork *work = island->groups[i];
        for (int lane = 0; lane < work->run.group->count; lane++) {
            const SoftBody *body = work->run.group->bodies[lane];
            if (body->plan->halted)
                return false;
            if (island->collides)
                slice_begin_contacts(&work->contacts[lane], body, island->schedule.step);
        }
    }
    return true;
}

static void end_slice(const IslandRun *island)
{
    for (int i = 0; island->team.index == 0 && i < island->group_count; i++)
        for (int lane = 0; lane < island->groups[i]->run.group->count; lane++)
            slice_end(island->groups[i]->run.group->bodies[lane], &island->schedule, island->end);
}

static bool has_forces(const SoftBody *body)
{
    return body->driver.apply || body->material.thickness > 0 || body->limits;
}

static bool uses_surface(const SoftBody *body)
{
    return body->plan->uses_surface;
}

static bool any_body(const BodyGroup *groups, int count, bool (*test)(const SoftBody *))
{
    for (int i = 0; i < count; i++)
        for (int lane = 0; lane < groups[i].count; lane++)
            if (test(groups[i].bodies[lane]))
                return true;
    return false;
}

/* Each group is dealt out from another thread on, so that those of one partition do not all fall to the same. The
 * first falls to the first thread, whose cache then has it for the work that is not shared. */
static void begin_group(const IslandRun *island, int index, const BodyGroup *group)
{
    GroupWork *work = island->groups[index];
    const int64_t partitions = group->bodies[0]->plan->partition_count, threads = island->team.count;
    const int64_t turn = (island->team.index + index) % threads;
    work->layout = group->bodies[0]->layout;
    work->first_partition = (int)((partitions * turn + threads - 1) / threads);
    work->end_partition = (int)((partitions * (turn + 1) + threads - 1) / threads);
    work->run.forces = slice_forces(group, &island->schedule);
    work->run.group = group;
    work->run.simd = island->schedule.step->host->cpu.simd;
    work->run.is_shared = island->collides || !island->is_fused;
}

void island_step(const Islands *islands, const Island *island, const SolverStep *step, Team team, Worker *workers)
{
    if (island->group_count == 0) {
        rigid_solver_step(&workers->rigid, &island->rigid, step);
        return;
    }
    const BodyGroup *groups = &islands->groups[island->first_group];
    const bool has_surfaces = any_body(groups, island->group_count, uses_surface);
    IslandRun run = {.schedule = schedule_make(step, island->refinement),
                     .groups = workers[team.index].groups,
                     .leader = workers,
                     .worker = &workers[team.index],
                     .has_surfaces = has_surfaces,
                     .group_count = island->group_count,
                     .team = team,
                     .load = island->load,
                     .refinement = island->refinement,
                     .rigid = island->rigid.body_count > 0 && team.index == 0 ? &workers->rigid : NULL,
                     .collides = step->colliders->count > 0,
                     .is_fused =
                         !island->is_linked && !has_surfaces && !any_body(groups, island->group_count, has_forces)};
    for (int i = 0; i < island->group_count; i++)
        begin_group(&run, i, &groups[i]);
    if (run.rigid)
        rigid_solver_begin(run.rigid, &island->rigid, step);
    if (has_surfaces && team.index == 0)
        contact_search_begin(&workers->search, groups, island->group_count);
    for (; run.first < run.schedule.substep_count; run.first = run.end) {
        run.end = schedule_slice_end(&run.schedule, run.first);
        if (!begin_slice(&run))
            return;
        take_substeps(&run);
        if (has_surfaces && run.end == run.schedule.substep_count) {
            offer_rigid_bodies(&run, 0);
            contact_search_count_crossings(&workers->search, search_span(&run, run.end, run.end), team,
                                           &run.worker->findings);
        }
        end_slice(&run);
    }
}

static bool reserve_scratch(GroupWork *work, const SoftBody *body, Error *error)
{
    const size_t size = body->layout->scratch_size ? body->layout->scratch_size(body) : 0;
    if (size <= work->scratch_size)
        return true;
    free(work->run.scratch);
    work->run.scratch = memory_new_aligned(1, size, error);
    work->scratch_size = work->run.scratch ? size : 0;
    return work->run.scratch != NULL;
}

bool worker_reserve(Worker *worker, const Islands *islands, const Island *island, Error *error)
{
    if (!RESERVE(worker->groups, worker->group_capacity, island->group_count, error) ||
        !rigid_solver_reserve(&worker->rigid, &island->rigid, error))
        return false;
    for (; worker->group_count < island->group_count; worker->group_count++)
        if (!(worker->groups[worker->group_count] = NEW_ALIGNED(GroupWork, 1, error)))
            return false;
    for (int i = 0; i < island->group_count; i++)
        if (!reserve_scratch(worker->groups[i], islands->groups[island->first_group + i].bodies[0], error))
            return false;
    return true;
}

bool worker_check(Worker *worker, Error *error)
{
    const bool lacked = worker->search.contacts.lacks_memory || worker->rigid.lacks_memory;
    worker->search.contacts.lacks_memory = worker->rigid.lacks_memory = worker->findings.lacks_memory = false;
    bool ok = !lacked || error_set(error, "there is not enough memory for the contacts between surfaces");
    for (int i = 0; i < worker->group_count; i++)
        for (int lane = 0; lane < LANE_COUNT; lane++)
            ok = contacts_check(&worker->groups[i]->contacts[lane], error) && ok;
    return ok;
}

void worker_free(Worker *worker)
{
    for (int i = 0; i < worker->group_count; i++) {
        for (int lane = 0; lane < LANE_COUNT; lane++)
            contacts_free(&worker->groups[i]->contacts[lane]);
        free(worker->groups[i]->run.scratch);
        free(worker->groups[i]);
    }
    free((void *)worker->groups);
    findings_free(&worker->findings);
    contact_search_free(&worker->search);
    contact_solver_free(&worker->contact_solver);
    rigid_solver_free(&worker->rigid);
    *worker = (Worker){0};
}
