/* Dijkstra's search from all the pins at once, which also cuts across triangles by unfolding them. */
#include "sim/tethers.h"

#include "sim/compliance.h"
#include "sim/incidence.h"

/* In blocks. A partition of longer rows has too few of them to gain. */
enum { LONGEST_STRIDE = 8 };

enum { UNSEEN = -1, SETTLED = -2 }; /* in place of a place in the heap */

typedef struct Leeway {
    float factor; /* how many times its length a spring is let span */
    float reach;  /* m */
} Leeway;

bool tethers_prepare(SoftBody *body, Error *error)
{
    SoftBodyPlan *plan = body->plan;
    if (!plan->tethers) {
        const int count = soft_body_slot_count(body);
        Tethers *made = PLAN_NEW(plan, Tethers, 1, error);
        if (!made || !incidence_prepare(body, error) ||
            !(made->blocks = PLAN_NEW(plan, TetherBlock, body->shape.block_count, error)) ||
            !(made->repeats = PLAN_NEW(plan, bool, body->shape.block_count, error)) ||
            !(made->leeways = PLAN_NEW(plan, Leeway, body->shape.spring_count, error)) ||
            !(made->distances = PLAN_NEW(plan, double, count, error)) ||
            !(made->heap = PLAN_NEW(plan, int32_t, count, error)) ||
            !(made->heap_places = PLAN_NEW(plan, int32_t, count, error)))
            return false;
        plan->tethers = made;
    }
    Tethers *tethers = plan->tethers;
    if (body->shape.pin_count <= tethers->anchor_capacity)
        return true;
    tethers->anchors = PLAN_NEW(plan, Float4, 2 * body->shape.pin_count, error);
    tethers->anchor_capacity = tethers->anchors ? 2 * body->shape.pin_count : 0;
    return tethers->anchors != NULL;
}

static int32_t *anchor_of(const Tethers *tethers, int slot)
{
    return &tethers->blocks[slot / LANE_COUNT].anchors[slot % LANE_COUNT];
}

static void heap_put(Tethers *tethers, int place, int slot)
{
    tethers->heap[place] = slot;
    tethers->heap_places[slot] = place;
}

static void offer(Tethers *tethers, int slot, double distance, int anchor)
{
    if (tethers->heap_places[slot] == SETTLED || !(distance < tethers->distances[slot]))
        return;
    tethers->distances[slot] = distance;
    *anchor_of(tethers, slot) = anchor;
    int place = tethers->heap_places[slot] == UNSEEN ? tethers->heap_count++ : tethers->heap_places[slot];
    for (; place > 0 && distance < tethers->distances[tethers->heap[(place - 1) / 2]]; place = (place - 1) / 2)
        heap_put(tethers, place, tethers->heap[(place - 1) / 2]);
    heap_put(tethers, place, slot);
}

static int take_nearest(Tethers *tethers)
{
    const int32_t *heap = tethers->heap;
    const double *distances = tethers->distances;
    const int nearest = heap[0], count = --tethers->heap_count, last = heap[count];
    int place = 0;
    for (int child = 1; child < count; child = 2 * place + 1) {
        if (child + 1 < count && distances[heap[child + 1]] < distances[heap[child]])
            child++;
        if (!(distances[heap[child]] < distances[last]))
            break;
        heap_put(tethers, place, heap[child]);
        place = child;
    }
    heap_put(tethers, place, last);
    tethers->heap_places[nearest] = SETTLED;
    return nearest;
}

static void measure_leeways(const SoftBody *body, Leeway *leeways)
{
    const double tear = isnan(body->material.tear) ? 0 : body->material.tear;
    for (int i = 0; i < body->shape.spring_count; i++) {
        const float factor = (float)(1 + TETHER_SLACK * (spring_softness(body, i) + tear));
        leeways[i] = (Leeway){factor, isfinite(factor) ? factor * body->springs[i].rest : INFINITY};
    }
}

/* Lays the triangle abc flat, with a source on the far side of ab at the given distances from a and b. Returns the
 * distance from that source to c, or infinity where the line between them misses ab. */
static double unfold(double ab, double ac, double bc, double from_a, double from_b)
{
    const double corner_x = (ab * ab + ac * ac - bc * bc) / (2 * ab), corner_y2 = ac * ac - corner_x * corner_x;
    const double source_x = (ab * ab + from_a * from_a - from_b * from_b) / (2 * ab);
    if (!(corner_y2 > 0))
        return INFINITY;
    const double corner_y = sqrt(corner_y2), source_y = sqrt(fmax(0, from_a * from_a - source_x * source_x));
    const double dx = corner_x - source_x, dy = corner_y + source_y, crossing = source_x + dx * source_y / dy;
    return crossing >= 0 && crossing <= ab ? sqrt(dx * dx + dy * dy) : INFINITY;
}

/* From the corner that has just been settled, where one other has been. */
static void cross_triangle(const SoftBody *body, const Triangle *triangle, int slot)
{
    Tethers *tethers = body->plan->tethers;
    const int a = triangle->slots[0] == slot ? 0 : triangle->slots[1] == slot ? 1 : 2;
    const int b = tethers->heap_places[triangle->slots[(a + 1) % 3]] == SETTLED ? (a + 1) % 3 : (a + 2) % 3;
    const int c = 3 - a - b, other = triangle->slots[b], anchor = *anchor_of(tethers, slot);
    if (tethers->heap_places[other] != SETTLED || tethers->heap_places[triangle->slots[c]] == SETTLED ||
        *anchor_of(tethers, other) != anchor)
        return;
    /* Only a triangle that keeps its angles lies flat in one way. */
    const int32_t *springs = triangle->springs;
    const Leeway ab = tethers->leeways[springs[c]], ac = tethers->leeways[springs[b]],
                 bc = tethers->leeways[springs[a]];
    if (isfinite(ab.reach) && ac.factor == ab.factor && bc.factor == ab.factor)
        offer(tethers, triangle->slots[c],
              unfold(ab.reach, ac.reach, bc.reach, tethers->distances[slot], tethers->distances[other]), anchor);
}

static void spread_from(const SoftBody *body, int slot)
{
    Tethers *tethers = body->plan->tethers;
    const Incidence *springs = &body->plan->springs_at, *triangles = &body->plan->triangles_at;
    for (int i = springs->first[slot]; i < springs->first[slot + 1]; i++) {
        const Spring *spring = &body->springs[springs->items[i]];
        const int other = spring->a == slot ? spring->b : spring->a;
        if (tethers->heap_places[other] != SETTLED)
            offer(tethers, other, tethers->distances[slot] + tethers->leeways[springs->items[i]].reach,
                  *anchor_of(tethers, slot));
    }
    for (int i = triangles->first[slot]; i < triangles->first[slot + 1]; i++)
        cross_triangle(body, &body->triangles[triangles->items[i]], slot);
}

/* Returns how many there are. */
static int mark_repeats(const SoftBody *body, int stride)
{
    Tethers *tethers = body->plan->tethers;
    const TetherBlock *blocks = tethers->blocks;
    int count = 0;
    tethers->stride = stride;
    for (int i = 0; i < body->shape.block_count; i++) {
        tethers->repeats[i] =
            i >= stride && memcmp(blocks[i].anchors, blocks[i - stride].anchors, sizeof blocks->anchors) == 0;
        count += tethers->repeats[i];
    }
    return count;
}

void tethers_measure(SoftBody *body)
{
    Tethers *tethers = body->plan->tethers;
    const int count = soft_body_slot_count(body);
    for (int slot = 0; slot < count; slot++) {
        tethers->distances[slot] = INFINITY;
        tethers->heap_places[slot] = UNSEEN;
        *anchor_of(tethers, slot) = 0;
    }
    measure_leeways(body, tethers->leeways);
    for (int pin = 0; pin < body->shape.pin_count; pin++)
        offer(tethers, (int)body->pins[pin].slot, 0, pin);
    while (tethers->heap_count > 0)
        spread_from(body, take_nearest(tethers));
    for (int slot = 0; slot < count; slot++) {
        double reach = tethers->distances[slot];
        /* Unfolding a curved surface can come out short, and a tether must never pull on the shape at rest. */
        if (body->shape.triangle_count > 0)
            reach =
                fmax(reach, vec3_distance(vec3_from_float3(body->rest[slot]),
                                          vec3_from_float3(body->rest[body->pins[*anchor_of(tethers, slot)].slot])));
        tethers->blocks[slot / LANE_COUNT].reach[slot % LANE_COUNT] = (float)reach;
    }
    const int row = body->plan->row_blocks;
    const int down_columns = row > 0 && row <= LONGEST_STRIDE ? mark_repeats(body, row) : 0;
    if (mark_repeats(body, 1) < down_columns)
        mark_repeats(body, row);
}
