/* Splits the group of colours with the most variance at its mean, again and again. A colour weighs as the root of
 * its area: a wide backdrop then gets enough shades not to band, and a small figure still keeps its own. */
#include "render/palette.h"

#include "core/memory.h"

#include <limits.h>
#include <string.h>

enum { CELL_COUNT = 1 << 3 * PALETTE_BITS };

typedef struct Swatch {
    uint8_t color[3];
    float weight;
} Swatch;

typedef struct Group {
    Swatch *swatches;
    int count;
    double mean[3];
    double spread; /* the weighted sum of squares along `axis`, where it is largest */
    int axis;
} Group;

static Group measure_group(Swatch *swatches, int count)
{
    Group group = {.swatches = swatches, .count = count};
    double total = 0, sums[3] = {0}, squares[3] = {0};
    for (int i = 0; i < count; i++) {
        total += swatches[i].weight;
        for (int axis = 0; axis < 3; axis++) {
            const double value = swatches[i].color[axis];
            sums[axis] += swatches[i].weight * value;
            squares[axis] += swatches[i].weight * value * value;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        group.mean[axis] = sums[axis] / total;
        const double spread = squares[axis] - sums[axis] * group.mean[axis];
        if (count > 1 && spread > group.spread) {
            group.spread = spread;
            group.axis = axis;
        }
    }
    return group;
}

/* Moves the swatches below the mean to the front, and returns how many they are. */
static int partition(const Group *group)
{
    int below = 0;
    for (int i = 0; i < group->count; i++) {
        const Swatch swatch = group->swatches[i];
        if (swatch.color[group->axis] < group->mean[group->axis]) {
            group->swatches[i] = group->swatches[below];
            group->swatches[below++] = swatch;
        }
    }
    return below;
}

static void choose_colors(Palette *palette, Swatch *swatches, int count)
{
    Group groups[PALETTE_SIZE] = {measure_group(swatches, count)};
    for (palette->count = 1; palette->count < PALETTE_SIZE; palette->count++) {
        Group *widest = groups;
        for (int i = 1; i < palette->count; i++)
            widest = groups[i].spread > widest->spread ? &groups[i] : widest;
        const int below = partition(widest);
        if (below == 0 || below == widest->count)
            break;
        groups[palette->count] = measure_group(widest->swatches + below, widest->count - below);
        *widest = measure_group(widest->swatches, below);
    }
    for (int i = 0; i < palette->count; i++)
        for (int axis = 0; axis < 3; axis++)
            palette->colors[i][axis] = (uint8_t)(groups[i].mean[axis] + 0.5);
}

/* One swatch for each cell that the picture uses. `places` is zeroed, with room for every cell. */
static int list_swatches(const Picture *picture, int *places, Swatch *swatches)
{
    int count = 0;
    for (size_t i = 0; i < picture_byte_count(picture); i += 3) {
        int *place = &places[palette_cell(picture->pixels + i)];
        if (*place == 0) {
            memcpy(swatches[count].color, picture->pixels + i, 3);
            *place = ++count;
        }
        swatches[*place - 1].weight++;
    }
    for (int i = 0; i < count; i++)
        swatches[i].weight = sqrtf(swatches[i].weight);
    return count;
}

bool palette_fit(Palette *palette, const Picture *picture, Error *error)
{
    free(palette->nearest);
    palette->nearest = NEW(uint8_t, CELL_COUNT, error);
    int *places = NEW(int, CELL_COUNT, error);
    Swatch *swatches = NEW(Swatch, int_min(CELL_COUNT, picture->width * picture->height), error);
    const bool done = palette->nearest && places && swatches;
    if (done)
        choose_colors(palette, swatches, list_swatches(picture, places, swatches));
    free(places);
    free(swatches);
    return done;
}

void palette_free(Palette *palette)
{
    free(palette->nearest);
}

int palette_search(const Palette *palette, const uint8_t color[3])
{
    int best = 0, least = INT_MAX;
    for (int i = 0; i < palette->count; i++) {
        const int distance = color_distance(palette->colors[i], color);
        best = distance < least ? i : best;
        least = int_min(distance, least);
    }
    return best;
}
