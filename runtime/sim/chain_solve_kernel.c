/* One substep over eight chains side by side; see chain.h.
 *
 * A link's tension is measured by what it does: it moves each end by that many times the link. */
#include "core/lanes_shuffle.h"
#include "sim/chain.h"
#include "sim/integrate_block.h"
#include "sim/tolerances.h"

LANES_INLINE LaneMask is_present(Lanes compliance)
{
    return lanes_less(lanes_splat(0), compliance);
}

LANES_INLINE Lanes3 lanes3_keep(LaneMask mask, Lanes3 a)
{
    return (Lanes3){lanes_keep(mask, a.x), lanes_keep(mask, a.y), lanes_keep(mask, a.z)};
}

LANES_INLINE void move(ParticleBlock *particle, Lanes3 by, Lanes rate)
{
    const Lanes3 own = lanes3_scale(by, particle->inverse_mass);
    particle->position = lanes3_add(particle->position, own);
    particle->velocity = lanes3_add(particle->velocity, lanes3_scale(own, rate));
}

/* Factors the bends' system as L D L^T, and solves the first two of those. Bend i is the second difference of
 * particles i to i + 2; `near` and `far` are its column of L, one and two rows down. */
static void eliminate_bends(ChainRow *rows, int count)
{
    const Lanes zero = {0}, two = lanes_splat(2);
    Lanes near = zero, far = zero, far_before = zero, pivot = zero, pivot_before = zero;
    Lanes3 last = {0}, before_last = {0};
    for (int i = 0; i + 2 < count; i++) {
        const ParticleBlock *a = &rows[i].particle, *b = &rows[i + 1].particle, *c = &rows[i + 2].particle;
        const LaneMask present = is_present(rows[i].link.bend_compliance);
        const Lanes3 sag = lanes3_add(lanes3_sub(b->position, a->position), lanes3_sub(b->position, c->position));
        const Lanes3 known = lanes3_add(lanes3_scale(last, near), lanes3_scale(before_last, far_before));
        const Lanes diagonal = a->inverse_mass + two * two * b->inverse_mass + c->inverse_mass +
                               rows[i].link.bend_compliance - near * near * pivot -
                               far_before * far_before * pivot_before;
        const Lanes inverse = lanes_keep(present, lanes_splat(1) / diagonal);
        before_last = last;
        last = lanes3_keep(present, lanes3_sub(sag, known));
        const Lanes next = -two * (b->inverse_mass + c->inverse_mass) - far * near * pivot;
        far_before = far;
        pivot_before = pivot;
        pivot = diagonal;
        near = rows[i].near = lanes_keep(is_present(rows[i + 1].link.bend_compliance), next * inverse);
        far = rows[i].far = lanes_keep(is_present(rows[i + 2].link.bend_compliance), c->inverse_mass * inverse);
        rows[i].vector = lanes3_scale(last, inverse);
    }
}

static void solve_bends(ChainRow *rows, int count, Lanes rate)
{
    eliminate_bends(rows, count);
    Lanes3 next = {0}, after_next = {0};
    for (int i = count - 3; i >= -2; i--) {
        Lanes3 own = {0};
        if (i >= 0)
            own = lanes3_sub(rows[i].vector,
                             lanes3_add(lanes3_scale(next, rows[i].near), lanes3_scale(after_next, rows[i].far)));
        move(&rows[i + 2].particle, lanes3_add(lanes3_sub(own, next), lanes3_sub(after_next, next)), rate);
        after_next = next;
        next = own;
    }
}

/* Sets each link's `vector` to the line that it pulls along, `peak` to its share of that, and `far` to the square of
 * its length. */
static void measure_links(ChainRow *rows, int count, Lanes seconds)
{
    const Lanes rewind = seconds * lanes_splat(1 - PULL_TIME);
    for (int i = 0; i + 1 < count; i++) {
        const ParticleBlock *a = &rows[i].particle, *b = &rows[i + 1].particle;
        const LaneMask present = is_present(rows[i].link.compliance);
        const Lanes3 span = lanes3_sub(b->position, a->position);
        const Lanes3 change = lanes3_scale(lanes3_sub(b->velocity, a->velocity), rewind);
        const Lanes square = lanes3_dot(span, span);
        /* Where a link has changed by much of its length, where it lay says nothing of where it should pull. */
        const LaneMask is_gentle = lanes_less(lanes3_dot(change, change) * lanes_splat(4), square);
        const Lanes share = lanes_keep(present, lanes_select(is_gentle, lanes_splat(1), lanes_splat(VIOLENT_SHARE)));
        rows[i].vector = lanes3_scale(lanes3_sub(span, lanes3_keep(is_gentle, change)), share);
        rows[i].peak = share;
        rows[i].far = square;
    }
}

/* The elimination of Thomas's algorithm. Each row of the system is made here, while its pivot waits for the last. */
static void eliminate_links(ChainRow *rows, int count)
{
    Lanes pivot = lanes_splat(1), error = {0};
    Lanes3 before = {0};
    for (int i = 0; i + 1 < count; i++) {
        const ChainBlock *link = &rows[i].link;
        const Lanes3 line = rows[i].vector;
        const Lanes square = rows[i].far, inverse_mass = rows[i].particle.inverse_mass;
        const Lanes coupling = lanes3_dot(line, before) * inverse_mass, share = coupling / pivot;
        const Lanes diagonal =
            (inverse_mass + rows[i + 1].particle.inverse_mass + link->compliance) * lanes3_dot(line, line) +
            lanes_splat(1e-30F);
        const Lanes own = rows[i].peak * (square - link->rest * lanes_sqrt(square));
        pivot = diagonal - share * coupling;
        error = lanes_keep(is_present(link->compliance), own) + share * error;
        rows[i].near = share;
        rows[i].tension = error / pivot;
        before = line;
    }
}

/* The substitution. Returns the greatest tension. */
static Lanes find_tensions(ChainRow *rows, int count)
{
    Lanes carried = {0}, greatest = {0};
    for (int i = count - 2; i >= 0; i--) {
        const Lanes tension = rows[i].tension + carried;
        rows[i].tension = tension;
        carried = rows[i].near * tension;
        greatest = lanes_max(greatest, lanes_abs(tension));
    }
    return greatest;
}

/* The tension of a link whose span can bear only `share` of its load. Scaling the tension down also weakens what keeps
 * the links equal, so a plain spring makes up the difference. Stretched far, a link is left to that
 * spring, which cannot add energy; the cube is the steepest fading at which longer links still pull harder. */
LANES_INLINE Lanes overloaded_tension(const ChainRow *row, Lanes share)
{
    const Lanes zero = {0}, one = lanes_splat(1);
    const Lanes length = lanes3_length_above_zero(lanes3_sub(row[1].particle.position, row->particle.position));
    const Lanes excess = lanes_keep(is_present(row->link.compliance), (one - row->link.rest / length) * (one - share));
    const Lanes stretched = lanes_max(excess, zero);
    return row->tension * share * (one - stretched * stretched * stretched) +
           excess / (lanes_splat(OVERLOAD_COMPLIANCE) + lanes_abs(row->link.compliance));
}

/* Scales down each span, from one pin or tear to the next, to the tension that it can bear. Leaves in `peak` the
 * share that was taken off. */
static void limit_tensions(ChainRow *rows, int count)
{
    const Lanes most = lanes_splat(MOST_TENSION), zero = {0};
    Lanes peak = zero;
    for (int i = count - 2; i >= 0; i--) {
        rows[i].peak = lanes_max(peak, lanes_abs(rows[i].tension));
        peak = lanes_keep(lanes_less(zero, lanes_abs(rows[i].near)), rows[i].peak);
    }
    for (int i = 0; i + 1 < count; i++) {
        peak = lanes_select(lanes_less(zero, lanes_abs(rows[i].near)), peak, rows[i].peak);
        const Lanes share = most / lanes_max(peak, most);
        rows[i].tension = overloaded_tension(&rows[i], share);
        rows[i].peak = lanes_splat(1) - share;
    }
}

/* Evens out the velocities along each span that could not bear its load. Its tension changes from substep to substep,
 * which would otherwise feed the shortest waves. */
static void calm_overloaded(ChainRow *rows, int count)
{
    Lanes3 before = {0};
    for (int i = 0; i < count; i++) {
        ParticleBlock *particle = &rows[i].particle;
        Lanes3 drag = {0};
        if (i + 1 < count) {
            const Lanes share = lanes_min(rows[i].peak, lanes_splat(CALMING));
            drag = lanes3_scale(lanes3_sub(rows[i + 1].particle.velocity, particle->velocity),
                                lanes_keep(is_present(rows[i].link.compliance), share));
        }
        particle->velocity =
            lanes3_add(particle->velocity, lanes3_scale(lanes3_sub(drag, before), particle->inverse_mass));
        before = drag;
    }
}

void KERNEL(chain_solve)(ChainRow *rows, int count, const Forces *forces, SubstepTime time, bool bends, bool drags)
{
    const Lanes rate = lanes_splat((float)(1 / time.response));
    for (int i = 0; i < count; i++)
        block_predict(&rows[i].particle, forces, drags ? &rows[i].air : NULL);
    if (bends && count > 2)
        solve_bends(rows, count, rate);
    measure_links(rows, count, forces->seconds);
    eliminate_links(rows, count);
    const bool is_overloaded = lanes_bits(lanes_less(lanes_splat(MOST_TENSION), find_tensions(rows, count)));
    if (is_overloaded)
        limit_tensions(rows, count);
    Lanes3 before = {0};
    for (int i = 0; i < count; i++) {
        const Lanes3 pull = i + 1 < count ? lanes3_scale(rows[i].vector, rows[i].tension) : (Lanes3){0};
        move(&rows[i].particle, lanes3_sub(pull, before), rate);
        rows[i].tension_sum += rows[i].tension;
        before = pull;
    }
    if (is_overloaded)
        calm_overloaded(rows, count);
}
