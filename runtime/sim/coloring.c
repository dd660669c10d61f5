/* Greedy colouring, 64 colours to a round. What finds none waits for the next round. */
#include "sim/coloring.h"

#include "core/arena.h"
#include "core/memory.h"

enum { COLOR_COUNT = 64, NO_COLOR = COLOR_COUNT };

typedef struct Colorer {
    Coloring *batches;
    int capacity, end_capacity; /* of its members and its ends, which are on the heap until it is done */
    const int32_t *slots;
    size_t arity;
    uint64_t *taken; /* by slot: a bit for each colour that touches it */
    uint8_t *colors; /* by constraint */
} Colorer;

static int take_color(Colorer *colorer, int item)
{
    const int32_t *slots = &colorer->slots[(size_t)item * colorer->arity];
    uint64_t taken = 0;
    for (size_t i = 0; i < colorer->arity; i++)
        taken |= colorer->taken[slots[i]];
    if (taken == UINT64_MAX)
        return NO_COLOR;
    const int color = __builtin_ctzll(~taken);
    for (size_t i = 0; i < colorer->arity; i++)
        colorer->taken[slots[i]] |= UINT64_C(1) << color;
    return color;
}

static bool batch_color(Colorer *colorer, const int32_t *items, int count, int color, Error *error)
{
    Coloring *batches = colorer->batches;
    const int first = batches->count;
    int lane = 0;
    for (int i = 0; i < count; i++) {
        if (colorer->colors[items[i]] != color)
            continue;
        if (lane == 0) {
            if (!RESERVE(batches->members, colorer->capacity, batches->count + 1, error))
                return false;
            for (int spare = 0; spare < LANE_COUNT; spare++)
                batches->members[batches->count][spare] = items[i];
            batches->count++;
        }
        batches->members[batches->count - 1][lane] = items[i];
        lane = (lane + 1) % LANE_COUNT;
    }
    if (!RESERVE(batches->color_ends, colorer->end_capacity, batches->count, error))
        return false;
    for (int batch = first; batch < batches->count; batch++)
        batches->color_ends[batch] = batches->count;
    return true;
}

static bool batch_group(Colorer *colorer, int32_t *items, int count, Error *error)
{
    while (count > 0) {
        int used = 0;
        for (int i = 0; i < count; i++) {
            colorer->colors[items[i]] = (uint8_t)take_color(colorer, items[i]);
            used = int_max(used, int_min(colorer->colors[items[i]] + 1, COLOR_COUNT));
        }
        for (int color = 0; color < used; color++)
            if (!batch_color(colorer, items, count, color, error))
                return false;
        int waiting = 0;
        for (int i = 0; i < count; i++) {
            for (size_t j = 0; j < colorer->arity; j++)
                colorer->taken[colorer->slots[(size_t)items[i] * colorer->arity + j]] = 0;
            if (colorer->colors[items[i]] == NO_COLOR)
                items[waiting++] = items[i];
        }
        count = waiting;
    }
    return true;
}

/* The partition that holds all of a constraint, or else the number of partitions. */
static int group_of(const Colorer *colorer, const SoftBodyPlan *plan, int item)
{
    const int32_t *slots = &colorer->slots[(size_t)item * colorer->arity];
    const int partition_slots = plan->partition_blocks * LANE_COUNT, partition = slots[0] / partition_slots;
    for (size_t i = 1; i < colorer->arity; i++)
        if (slots[i] / partition_slots != partition)
            return plan->partition_count;
    return partition;
}

static bool batch_groups(Colorer *colorer, const SoftBody *body, int count, Arena *arena, Error *error)
{
    Coloring *batches = colorer->batches;
    const int group_count = body->plan->partition_count + 1;
    int32_t *items = ARENA_NEW(arena, int32_t, count, error);
    int32_t *starts = items ? ARENA_NEW(arena, int32_t, group_count + 2, error) : NULL;
    if (!starts || !(colorer->taken = ARENA_NEW(arena, uint64_t, soft_body_slot_count(body), error)) ||
        !(colorer->colors = ARENA_NEW(arena, uint8_t, count, error)) ||
        !(batches->first = PLAN_NEW(body->plan, int32_t, group_count + 1, error)))
        return false;
    for (int item = 0; item < count; item++)
        starts[group_of(colorer, body->plan, item) + 2]++;
    for (int group = 0; group < group_count; group++)
        starts[group + 2] += starts[group + 1];
    for (int item = 0; item < count; item++)
        items[starts[group_of(colorer, body->plan, item) + 1]++] = item;
    for (int group = 0; group < group_count; group++) {
        if (!batch_group(colorer, items + starts[group], starts[group + 1] - starts[group], error))
            return false;
        batches->first[group + 1] = batches->count;
    }
    return true;
}

bool coloring_make(Coloring *coloring, const SoftBody *body, const int32_t *slots, int arity, int count, Error *error)
{
    Arena arena = {0};
    Coloring made = {0};
    Colorer colorer = {.batches = &made, .slots = slots, .arity = (size_t)arity};
    const bool colored = batch_groups(&colorer, body, count, &arena, error);
    *coloring = made;
    coloring->members = colored ? plan_new(body->plan, (size_t)made.count, sizeof *made.members, error) : NULL;
    coloring->color_ends = coloring->members ? PLAN_NEW(body->plan, int32_t, made.count, error) : NULL;
    if (coloring->color_ends && made.count > 0) {
        memcpy(coloring->members, made.members, (size_t)made.count * sizeof *made.members);
        memcpy(coloring->color_ends, made.color_ends, (size_t)made.count * sizeof *made.color_ends);
    }
    free(made.members);
    free(made.color_ends);
    arena_free(&arena);
    return coloring->color_ends != NULL;
}
