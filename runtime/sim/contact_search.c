#include "sim/contact_search.h"

#include "core/memory.h"
#include "sim/body_surface.h"
#include "sim/contact_filter.h"
#include "sim/contact_jobs.h"
#include "sim/contact_strain.h"
#include "sim/tolerances.h"

void contact_search_begin(ContactSearch *search, const BodyGroup *groups, int group_count)
{
    search->body_count = search->particle_count = search->rigid_count = 0;
    search->has_ties = false;
    for (const BodyGroup *group = groups; group < groups + group_count; group++)
        for (int lane = 0; lane < group->count; lane++) {
            SoftBody *body = group->bodies[lane];
            if (!body->plan->uses_surface || !SEARCH_RESERVE(search, bodies, body_capacity, search->body_count + 1))
                continue;
            search->bodies[search->body_count++] = body;
            search->has_ties |= body->plan->tie_marks != NULL;
            body->plan->first_particle = search->particle_count;
            search->particle_count += soft_body_slot_count(body);
        }
    if (!SEARCH_RESERVE(search, marks, mark_capacity, search->particle_count) ||
        !SEARCH_RESERVE(search, reach, reach_capacity, search->particle_count))
        search->body_count = search->particle_count = 0;
}

static float seconds_of(SearchSpan span)
{
    return (float)(span.step->seconds * (span.end - span.start));
}

static float solid_distance(const SoftBody *body)
{
    return (float)fmax(body->material.radius, LEAST_MARGIN);
}

/* OPENING_SHARE in each of those stretches, and no more than all before the next search. */
static float opening_rate(SearchSpan span, float seconds)
{
    return 1 / fmaxf(seconds / OPENING_SHARE, seconds_of(span));
}

static SearchPair *add_pair(ContactSearch *search, SoftBody *body, SearchSpan span)
{
    if (!SEARCH_RESERVE(search, pairs, pair_capacity, search->pair_count + 1))
        return NULL;
    SearchPair *added = &search->pairs[search->pair_count++];
    *added = (SearchPair){.a = body,
                          .pair = {.a = {.surface = body->plan->surface, .length = 1},
                                   .a_first = body->plan->first_particle,
                                   .seconds = seconds_of(span),
                                   .opening_rate = opening_rate(span, fminf(search->usual_seconds, seconds_of(span)))}};
    return added;
}

static void see_from(SurfacePair *pair, const ContactSurface *surface, double start, double end)
{
    const HalfLanes offset = half_from_vec3(vec3_sub(surface->origin, pair->a.surface->origin));
    pair->b = (SurfaceView){offset, surface, (float)start, (float)(end - start)};
}

typedef struct NearColliders {
    ContactSearch *search;
    SoftBody *body;
    SearchSpan span;
} NearColliders;

static void note_collider(void *context, int item)
{
    const NearColliders *near = context;
    const Collider *collider = &near->span.step->colliders->items[item];
    if ((collider->shape.type != SHAPE_MESH && near->body->material.shell == 0) ||
        !collider_meets(collider, &near->body->membership))
        return;
    SearchPair *added = add_pair(near->search, near->body, near->span);
    if (added)
        added->pair.collider = collider;
}

static int compare_colliders(const void *left, const void *right)
{
    return (int)(((const SearchPair *)left)->pair.collider - ((const SearchPair *)right)->pair.collider);
}

static ColliderPose pose_at(const Collider *collider, double share)
{
    const Quat a = quat_scale(collider->from.rotation, 1 - share), b = quat_scale(collider->to.rotation, share);
    return (ColliderPose){vec3_lerp(collider->from.position, collider->to.position, share),
                          quat_normalize((Quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w})};
}

/* How far a loaded rope's links may cut into a round shape, so that it rides on its points. Resting on the middles of
 * its links, it would rock from one to the next, and slip. */
static float chord_depth(const SoftBody *body, const Shape *shape)
{
    if (!body->plan->is_rigged || !(body->plan->is_tied || body->is_weighted) || shape->radius == 0)
        return 0;
    const double sagitta = body->shape.spacing * body->shape.spacing / (8 * (shape->radius + body->material.radius));
    return (float)fmin(CHORD_ALLOWANCE * sagitta, DEEPEST_CHORD * body->material.radius);
}

static void place_solid(ContactSearch *search, int index, SearchSpan span, unsigned wanted)
{
    const SoftBody *body = search->pairs[index].a;
    SurfacePair *pair = &search->pairs[index].pair;
    const Collider *collider = pair->collider;
    const SimdPath simd = span.step->host->cpu.simd;
    if (pair->rigid) /* its move is that of this span alone */
        span = (SearchSpan){span.step, 0, 1};
    const ColliderPose pose = pose_at(collider, span.start);
    pair->center = vec3_sub(pose.position, body->shape.origin);
    pair->distance = solid_distance(body) + (float)collider->shape.radius - chord_depth(body, &collider->shape);
    pair->friction = (float)sqrt(collider->friction * body->material.friction);
    pair->passed_parts = collider->owner == body->membership.wearer ? body->membership.passed_parts : 0;
    pair->skips_points = collider->shape.type != SHAPE_MESH;
    if (pair->skips_points && (wanted & FIND_CONTACTS)) {
        const float margins[] = {(float)body->material.radius, solid_distance(body) * SEARCH_MARGIN};
        KERNEL_FOR(simd, shape_contacts)
        (pair, body->blocks, body->shape.block_count, pose.rotation, margins, &search->solid);
    }
    if (collider->shape.surface) {
        see_from(pair, collider->shape.surface, span.start, span.end);
    } else if (shape_is_bounded(&collider->shape)) {
        ShapeSurface *shape = &search->shapes[index];
        shape_surface_place(shape, &search->shape_meshes, collider, pose, pose_at(collider, span.end));
        KERNEL_FOR(simd, contact_surface_fit)(&shape->surface);
        see_from(pair, &shape->surface, 0, 1);
    } else {
        return;
    }
    pair->b_outside = (int)pair->b.surface->outside;
    contact_jobs_add(search, index);
}

static bool reserve_shapes(ContactSearch *search)
{
    Error error;
    if (search->pair_count > search->shape_capacity) {
        free(search->shapes);
        search->shapes = NEW_ALIGNED(ShapeSurface, search->pair_capacity, &error);
        search->shape_capacity = search->shapes ? search->pair_capacity : 0;
    }
    const bool ok = search->pair_count <= search->shape_capacity && shape_meshes_prepare(&search->shape_meshes, &error);
    search->contacts.lacks_memory |= !ok;
    return ok;
}

static void add_rigid_pairs(ContactSearch *search, SoftBody *body, Aabb body_bounds, SearchSpan span)
{
    for (int i = 0; i < search->rigid_count; i++) {
        const Collider *collider = &search->rigid_colliders[i];
        const Aabb bounds = shape_bounds(&collider->shape, collider->from, collider->to);
        if (!aabb_overlaps(bounds, body_bounds) || !soft_body_meets_rigid(body, search->rigids[i]))
            continue;
        SearchPair *added = add_pair(search, body, span);
        if (added) {
            added->pair.collider = collider;
            added->pair.rigid = i + 1;
        }
    }
}

static void plan_solids(ContactSearch *search, SearchSpan span, unsigned wanted)
{
    search->pair_count = search->job_count = 0;
    for (int i = 0; i < search->body_count; i++) {
        SoftBody *body = search->bodies[i];
        const int first = search->pair_count;
        const Aabb bounds = contact_surface_bounds(body->plan->surface);
        broad_phase_query(&span.step->colliders->broad_phase, bounds, note_collider,
                          &(NearColliders){search, body, span});
        if (search->pair_count > first)
            qsort(search->pairs + first, (size_t)(search->pair_count - first), sizeof(SearchPair), compare_colliders);
        add_rigid_pairs(search, body, bounds, span);
    }
    for (int i = reserve_shapes(search) ? 0 : search->pair_count; i < search->pair_count; i++)
        place_solid(search, i, span, wanted);
}

/* Of two layers, the higher belongs on the outside of the lower. */
static void add_bodies(ContactSearch *search, SoftBody *a, SoftBody *b, SearchSpan span)
{
    SearchPair *added = add_pair(search, a, span);
    if (!added)
        return;
    SurfacePair *pair = &added->pair;
    added->b = b;
    pair->is_pressed = search->is_pressed;
    if (pair->is_pressed)
        pair->opening_rate = opening_rate(span, search->usual_seconds);
    see_from(pair, b->plan->surface, 0, 1);
    pair->b_first = b->plan->first_particle;
    pair->rest = a == b && !a->layout->is_line ? a->rest : NULL;
    pair->distance = (float)(a->material.shell + b->material.shell) / 2;
    pair->friction = (float)sqrt(a->material.friction * b->material.friction);
    pair->b_outside = a->material.layer > b->material.layer ? (int)b->material.outside : 0;
    pair->a_outside = b->material.layer > a->material.layer ? (int)a->material.outside : 0;
    contact_jobs_add(search, search->pair_count - 1);
}

static bool is_searched_against_itself(const SoftBody *body, unsigned wanted)
{
    return body->material.shell > 0 &&
           (body->material.meets_itself != 0 || (wanted == FIND_CROSSINGS && body->shape.filling == 0));
}

static void plan_bodies(ContactSearch *search, SearchSpan span, unsigned wanted)
{
    search->pair_count = search->job_count = 0;
    for (int i = 0; i < search->body_count; i++) {
        SoftBody *body = search->bodies[i];
        if (is_searched_against_itself(body, wanted))
            add_bodies(search, body, body, span);
        for (int partner = 0; partner < body->plan->partner_count; partner++)
            add_bodies(search, body, body->plan->partners[partner], span);
    }
}

/* The last thread marks the creases meanwhile, for the search between bodies. */
static void search_solids(ContactSearch *search, SearchSpan span, unsigned wanted, Team team, Findings *own)
{
    const SimdPath simd = span.step->host->cpu.simd;
    for (int i = 0; team.index == 0 && i < search->body_count; i++) {
        const SoftBody *body = search->bodies[i];
        const float margin = wanted & FIND_CONTACTS ? solid_distance(body) * SEARCH_MARGIN : CROSSING_MARGIN;
        body_surface_place(body, seconds_of(span), margin, NULL);
    }
    contact_jobs_fit(search, simd, team);
    if (team.index == 0)
        plan_solids(search, span, wanted);
    team_wait(team);
    for (int i = 0; team.index == team.count - 1 && i < search->body_count; i++)
        if (is_searched_against_itself(search->bodies[i], wanted))
            contact_surface_mark_creases(search->bodies[i]->plan->surface);
    contact_jobs_run(search, simd, wanted, team, own);
}

static void append_contact(Findings *to, const SurfaceContact *contact)
{
    if (RESERVE(to->contacts, to->contact_capacity, to->contact_count + 1, &(Error){0}))
        to->contacts[to->contact_count++] = *contact;
    else
        to->lacks_memory = true;
}

static void gather_jobs(ContactSearch *search, Findings *to)
{
    for (const SearchJob *job = search->jobs; job < search->jobs + search->job_count; job++) {
        to->lacks_memory |= job->findings->lacks_memory;
        for (int i = job->first_contact; i < job->end_contact; i++)
            append_contact(to, &job->findings->contacts[i]);
        for (int i = job->first_crossing; i < job->end_crossing; i++)
            findings_add_crossing(to, job->findings->crossings[i]);
        if (to->crossing_count == 0 || (job + 1 < search->jobs + search->job_count && job[1].pair == job->pair))
            continue;
        untangle(&search->untangler, &search->pairs[job->pair].pair, to->crossings, to->crossing_count, search->marks,
                 &search->undoing);
        to->crossing_count = 0;
    }
}

static void widen_reach(ContactSearch *search, const Findings *findings)
{
    for (const SurfaceContact *contact = findings->contacts; contact < findings->contacts + findings->contact_count;
         contact++)
        for (int i = 0; contact->overshoot > 0 && i < CONTACT_PARTICLES; i++) {
            float *reach = &search->reach[contact->particles[i]];
            *reach = contact->overshoot > *reach ? contact->overshoot : *reach;
        }
    for (int i = 0; i < search->body_count; i++) {
        const float most = (float)(LONGEST_REACH * search->bodies[i]->shape.spacing);
        float *reach = &search->reach[search->bodies[i]->plan->first_particle];
        for (int slot = 0; slot < soft_body_slot_count(search->bodies[i]); slot++)
            reach[slot] = reach[slot] < most ? reach[slot] : most;
    }
}

static void keep_contacts(ContactSearch *search, Findings *found)
{
    for (const SurfaceContact *contact = found->contacts; contact < found->contacts + found->contact_count; contact++)
        if (contact_is_kept(search, contact))
            append_contact(&search->contacts, contact);
    search->contacts.lacks_memory |= found->lacks_memory;
    found->contact_count = 0;
    found->lacks_memory = false;
}

void contact_search_find(ContactSearch *search, SearchSpan span, Team team, Findings *own)
{
    const unsigned wanted = FIND_CONTACTS | FIND_CROSSINGS;
    const SimdPath simd = span.step->host->cpu.simd;
    if (team.index == 0) {
        for (int i = 0; i < search->particle_count; i++) {
            search->marks[i] = (ParticleMark){0};
            search->reach[i] = 0;
        }
        search->untangler.contour_count = 0;
    }
    search_solids(search, span, wanted, team, own);
    if (team.index == 0) {
        gather_jobs(search, &search->solid);
        widen_reach(search, &search->solid);
        for (int i = 0; i < search->body_count; i++) {
            const SoftBody *body = search->bodies[i];
            body_surface_place(body, seconds_of(span), (float)body->material.shell / 2 * SEARCH_MARGIN,
                               &search->reach[body->plan->first_particle]);
        }
        plan_bodies(search, span, wanted);
    }
    contact_jobs_fit(search, simd, team);
    team_wait(team);
    for (int i = 0; team.index == 0 && i < search->body_count; i++)
        strain_mark(search->bodies[i], search->marks);
    contact_jobs_run(search, simd, wanted, team, own);
    if (team.index == 0) {
        gather_jobs(search, &search->between);
        for (int i = 0; i < search->body_count; i++)
            strain_count_pressed(search->bodies[i], &search->between, search->marks);
        search->contacts.contact_count = 0;
        keep_contacts(search, &search->undoing);
        keep_contacts(search, &search->between);
        keep_contacts(search, &search->solid);
    }
    team_wait(team);
}

static void note_crossings(ContactSearch *search)
{
    for (const SearchJob *job = search->jobs; job < search->jobs + search->job_count; job++) {
        const SearchPair *pair = &search->pairs[job->pair];
        search->contacts.lacks_memory |= job->findings->lacks_memory;
        for (int i = job->first_crossing; i < job->end_crossing; i++) {
            const Crossing *crossing = &job->findings->crossings[i];
            if (crossing_is_at_tie(search, pair, crossing))
                continue;
            const SurfaceView *view = crossing->edge_is_a ? &pair->pair.a : &pair->pair.b;
            const int32_t *ends = view->surface->mesh.edges[crossing->edge].ends;
            const Vec3 local = vec3_lerp(vec3_from_half(view_point(view, ends[0])),
                                         vec3_from_half(view_point(view, ends[1])), crossing->t);
            const Vec3 place = vec3_add(pair->a->shape.origin, local);
            if (!soft_body_note_crossing(pair->a, place) ||
                (pair->b && pair->b != pair->a && !soft_body_note_crossing(pair->b, place)))
                search->contacts.lacks_memory = true;
        }
    }
}

void contact_search_count_crossings(ContactSearch *search, SearchSpan span, Team team, Findings *own)
{
    search_solids(search, span, FIND_CROSSINGS, team, own);
    if (team.index == 0) {
        for (int i = 0; i < search->body_count; i++)
            search->bodies[i]->shape.crossing_count = 0;
        note_crossings(search);
        plan_bodies(search, span, FIND_CROSSINGS);
    }
    team_wait(team);
    contact_jobs_run(search, span.step->host->cpu.simd, FIND_CROSSINGS, team, own);
    if (team.index == 0)
        note_crossings(search);
    team_wait(team);
}

void contact_search_free(ContactSearch *search)
{
    findings_free(&search->contacts);
    findings_free(&search->solid);
    findings_free(&search->between);
    findings_free(&search->undoing);
    shape_meshes_free(&search->shape_meshes);
    untangler_free(&search->untangler);
    free((void *)search->bodies);
    free(search->marks);
    free(search->reach);
    free(search->pairs);
    free(search->jobs);
    free(search->shapes);
}
