/* Each thread starts on the same part of every tree each time, which is still in its cache, and then helps with what is
 * left of the others'. */
#include "sim/contact_jobs.h"

static void add_branch(ContactSearch *search, int pair, AabbBranch branch, int leaf_count)
{
    if (branch.count > MOST_SEARCHED_LEAVES) {
        add_branch(search, pair, aabb_branch_half(branch, false), leaf_count);
        add_branch(search, pair, aabb_branch_half(branch, true), leaf_count);
    } else if (branch.count > 0 && SEARCH_RESERVE(search, jobs, job_capacity, search->job_count + 1)) {
        search->jobs[search->job_count++] = (SearchJob){.pair = pair, .branch = branch, .leaf_count = leaf_count};
    }
}

void contact_jobs_add(ContactSearch *search, int pair)
{
    const AabbTree *tree = &search->pairs[pair].pair.a.surface->tree;
    add_branch(search, pair, aabb_tree_root(tree), tree->leaf_count);
}

static bool is_own(AabbBranch branch, int leaf_count, Team team)
{
    return (int64_t)(branch.first + branch.count / 2) * team.count / leaf_count == team.index;
}

static void fit_own(ContactSurface *surface, AabbBranch branch, SimdPath simd, Team team)
{
    if (branch.count > MOST_SEARCHED_LEAVES) {
        fit_own(surface, aabb_branch_half(branch, false), simd, team);
        fit_own(surface, aabb_branch_half(branch, true), simd, team);
    } else if (branch.count > 0 && is_own(branch, surface->tree.leaf_count, team)) {
        KERNEL_FOR(simd, contact_surface_fit_branch)(surface, branch);
    }
}

static void join_branches(MovingAabb *nodes, AabbBranch branch)
{
    if (branch.count <= MOST_SEARCHED_LEAVES)
        return;
    const AabbBranch a = aabb_branch_half(branch, false), b = aabb_branch_half(branch, true);
    join_branches(nodes, a);
    join_branches(nodes, b);
    nodes[branch.node] = moving_aabb_union(&nodes[a.node], &nodes[b.node]);
}

void contact_jobs_fit(ContactSearch *search, SimdPath simd, Team team)
{
    team_wait(team);
    for (int i = 0; i < search->body_count; i++) {
        ContactSurface *surface = search->bodies[i]->plan->surface;
        fit_own(surface, aabb_tree_root(&surface->tree), simd, team);
    }
    team_wait(team);
    for (int i = 0; team.index == 0 && i < search->body_count; i++) {
        const AabbTree *tree = &search->bodies[i]->plan->surface->tree;
        join_branches(tree->nodes, aabb_tree_root(tree));
    }
}

static void try_job(const ContactSearch *search, SearchJob *job, SimdPath simd, unsigned wanted, Findings *own)
{
    if (atomic_load(&job->is_taken) || atomic_exchange(&job->is_taken, true))
        return;
    job->findings = own;
    job->first_contact = own->contact_count;
    job->first_crossing = own->crossing_count;
    KERNEL_FOR(simd, narrow_phase)(&search->pairs[job->pair].pair, job->branch, wanted, own);
    job->end_contact = own->contact_count;
    job->end_crossing = own->crossing_count;
}

void contact_jobs_run(ContactSearch *search, SimdPath simd, unsigned wanted, Team team, Findings *own)
{
    own->contact_count = own->crossing_count = 0;
    for (int i = 0; i < search->job_count; i++)
        if (is_own(search->jobs[i].branch, search->jobs[i].leaf_count, team))
            try_job(search, &search->jobs[i], simd, wanted, own);
    for (int i = search->job_count - 1; i >= 0; i--)
        try_job(search, &search->jobs[i], simd, wanted, own);
    team_wait(team);
}
