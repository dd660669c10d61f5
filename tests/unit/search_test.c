/* The shortcuts that keep large jobs quick, against doing all the work. */
#include "suite.h"

#include "anim/bone_search.h"
#include "core/random.h"
#include "core/spatial_sort.h"
#include "motion/key_ranks.h"
#include "sim/collision/feature_tests.h"

#include <stdlib.h>

enum { BONES = 200, KEYS = 600, PLACES = 1003, SIDE = 13, SHEET_FACES = 2 * (SIDE - 1) * (SIDE - 1) };

static Error error;

/* On a lattice, so that many distances tie. */
static Vec3 lattice_point(Random *random, int side)
{
    const double x = floor(random_unit(random) * side), y = floor(random_unit(random) * side);
    return (Vec3){x, y, floor(random_unit(random) * side)};
}

START_TEST(the_nearest_bones_are_those_of_a_full_search)
{
    Random random = random_start(1, 0);
    BoneSegment segments[2 * BONES];
    for (int i = 0; i < 2 * BONES; i++)
        segments[i] = (BoneSegment){i % BONES, lattice_point(&random, 10), {i % 3, 0, 0}};
    BoneSearch search;
    ASSERT_OK(bone_search_build(&search, segments, 2 * BONES, &error));
    for (int round = 0; round < 300; round++) {
        const Vec3 point = lattice_point(&random, 14);
        double squares[BONES];
        for (int i = 0; i < 2 * BONES; i++) {
            Vec3 offset = vec3_sub(point, segments[i].start);
            offset.x -= scalar_clamp(offset.x, 0, segments[i].along.x);
            squares[i % BONES] = fmin(i < BONES ? INFINITY : squares[i % BONES], vec3_dot(offset, offset));
        }
        NearBone nearest[NEAR_BONE_COUNT];
        bone_search_nearest(&search, point, nearest);
        for (int place = 0; place < NEAR_BONE_COUNT; place++) {
            int best = 0;
            for (int bone = 1; bone < BONES; bone++)
                best = squares[bone] < squares[best] ? bone : best;
            ck_assert(nearest[place].bone == best && nearest[place].square_distance == squares[best]);
            squares[best] = INFINITY;
        }
    }
    bone_search_free(&search);
}
END_TEST

/* Douglas and Peucker as published, with ties going to the key nearest the middle from below. */
static void split(const Curve *curve, int first, int last, double limit, double *ranks)
{
    int worst = -1;
    double largest = 0;
    for (int key = first + 1; key < last; key++) {
        const double off = key_deviation(curve, TRACK_ROTATION, first, last, key);
        if (off > largest || (off == largest && worst >= 0 && key <= (first + last) / 2)) {
            largest = off;
            worst = key;
        }
    }
    if (worst < 0)
        return;
    ranks[worst] = fmin(largest, limit);
    split(curve, first, worst, ranks[worst], ranks);
    split(curve, worst, last, ranks[worst], ranks);
}

START_TEST(keys_rank_as_if_each_were_measured)
{
    static const double swings[] = {1e-7, 1e-3, 0.5, 3.2, 20};
    Random random = random_start(2, 0);
    for (int round = 0; round < 20; round++) {
        Track *track = track_new("bone", 0, &error);
        track_set_interpolation(track, TRACK_ROTATION, round % 2 ? INTERPOLATE_NLERP : INTERPOLATE_LINEAR);
        for (int key = 0; key < KEYS; key++) {
            const double noise = round < 10 ? 0 : 0.01 * random_unit(&random);
            const Quat turn =
                quat_axis_angle((Vec3){1, noise, 0.5}, swings[round % 5] * scalar_sin(key * PI / 15 + noise));
            double value[4];
            quat_to_numbers(quat_scale(quat_mul((Quat){0.5, 0.5, 0.5, 0.5}, turn), key % 7 ? 1 : -2), value);
            ASSERT_OK(
                track_add_key(track, TRACK_ROTATION, &(Key){.time = key / 30.0, .width = 4, .value = value}, &error));
        }
        double ranks[KEYS] = {0}, expected[KEYS] = {0};
        ASSERT_OK(key_ranks(&track->curves[TRACK_ROTATION], TRACK_ROTATION, 0, ranks, &error));
        split(&track->curves[TRACK_ROTATION], 0, KEYS - 1, INFINITY, expected);
        ck_assert_mem_eq(ranks, expected, sizeof ranks);
        track_release(track);
    }
}
END_TEST

START_TEST(keys_come_out_in_order_however_they_go_in)
{
    static const int strides[] = {1, KEYS - 1, 7, 299};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        Track *track = track_new("bone", 0, &error);
        for (int added = 0; added < KEYS + 50; added++) {
            const double time = added * strides[i] % KEYS, value[] = {time, 1, -time};
            const Key key = {time, 3, value, time == 300 ? value : NULL, NULL};
            ASSERT_OK(track_add_key(track, TRACK_POSITION, &key, &error));
        }
        ck_assert_int_eq(track->curves[TRACK_POSITION].key_count, KEYS);
        for (int index = 0; index < KEYS; index++) {
            const Key key = curve_key(&track->curves[TRACK_POSITION], index);
            ck_assert(key.time == index && key.value[2] == -index && key.in_tangent[0] == (index == 300 ? 300 : 0));
        }
        track_release(track);
    }
}
END_TEST

static int compare_along_x(const void *first, const void *second)
{
    const Located *a = first, *b = second;
    return a->place.x != b->place.x ? (a->place.x < b->place.x ? -1 : 1) : a->index - b->index;
}

START_TEST(places_on_a_line_come_out_sorted)
{
    Random random = random_start(3, 0);
    for (int round = 0; round < 4; round++) {
        Located items[PLACES], expected[PLACES];
        for (int i = 0; i < PLACES; i++) {
            const double xs[] = {floor(50 * random_unit(&random)), -i, abs(i - PLACES / 2), 0};
            items[i] = expected[i] = (Located){.place = {(float)xs[round], 0, 0}, .index = i};
        }
        spatial_sort(items, PLACES, 8);
        qsort(expected, PLACES, sizeof *expected, compare_along_x);
        for (int i = 0; i < PLACES; i++)
            ck_assert_int_eq(items[i].index, expected[i].index);
    }
}
END_TEST

static HalfLanes random_offset(Random *random, double size)
{
    const double x = random_unit(random), y = random_unit(random), z = random_unit(random);
    return half_from_vec3(vec3_scale((Vec3){x - 0.5, y - 0.5, z - 0.5}, size));
}

/* Its cells are 1 across. Each vertex moves by up to `stray`. */
static void crumple_sheet(ContactSurface *sheet, Random *random, float margin, double stray)
{
    Float3 rest[SIDE * SIDE];
    int32_t faces[SHEET_FACES][3];
    for (int i = 0, count = 0; i < SIDE * SIDE; i++) {
        const int column = i % SIDE, row = i / SIDE;
        rest[i] = (Float3){(float)column, 0, (float)row};
        if (column + 1 < SIDE && row + 1 < SIDE) {
            memcpy(faces[count++], (int32_t[]){i, i + SIDE, i + 1}, sizeof *faces);
            memcpy(faces[count++], (int32_t[]){i + 1, i + SIDE, i + SIDE + 1}, sizeof *faces);
        }
    }
    const ContactMeshDefinition definition = {rest, SIDE * SIDE, (const int32_t(*)[3])faces, SHEET_FACES, false};
    ASSERT_OK(contact_surface_init(sheet, &definition, &error));
    for (int i = 0; i < SIDE * SIDE; i++) {
        sheet->from[i] = (HalfLanes){rest[i].x, 0, rest[i].z, margin} + random_offset(random, 1);
        sheet->travel[i] = random_offset(random, stray);
    }
    contact_surface_fit_baseline(sheet);
}

static void test_every_pair(const SurfacePair *pair, FeatureTest test, int firsts, int seconds, Findings *findings)
{
    for (int first = 0; first < firsts; first++)
        for (int second = 0; second < seconds; second += LANE_COUNT) {
            TestQueue queue = {.count = int_min(LANE_COUNT, seconds - second)};
            for (int i = 0; i < queue.count; i++) {
                queue.first[i] = first;
                queue.second[i] = second + i;
            }
            feature_tests_run_baseline(pair, test, &queue, findings);
        }
}

/* The second sheet is seen at one moment of its move, as a skin is. */
START_TEST(the_narrow_phase_finds_what_testing_every_pair_does)
{
    Random random = random_start(4, 0);
    ContactSurface a, b;
    crumple_sheet(&a, &random, 0.2F, 0);
    crumple_sheet(&b, &random, 0, 0.8);
    const SurfacePair pair = {.a = {.surface = &a, .length = 1},
                              .b = {.offset = {0.3F, 0.1F, -0.2F, 0}, .surface = &b, .start = 0.7F},
                              .seconds = 1};
    Findings found = {0}, expected = {0};
    KERNEL_FOR(cpu_detect().simd, narrow_phase)
    (&pair, aabb_tree_root(&a.tree), FIND_CONTACTS | FIND_CROSSINGS, &found);
    const int vertices = a.mesh.vertex_count, edges = a.mesh.edge_count;
    for (FeatureTest test = 0; test < FEATURE_TEST_COUNT; test++)
        test_every_pair(&pair, test, test < TEST_EDGE_EDGE ? vertices : edges,
                        test == TEST_EDGE_EDGE ? edges : SHEET_FACES, &expected);
    ck_assert(expected.contact_count > 100 && expected.crossing_count > 100);
    ck_assert_int_eq(found.contact_count, expected.contact_count);
    ck_assert_int_eq(found.crossing_count, expected.crossing_count);
    findings_free(&found);
    findings_free(&expected);
    contact_surface_free(&a);
    contact_surface_free(&b);
}
END_TEST

SUITE(search)
{
    ADD(the_nearest_bones_are_those_of_a_full_search);
    ADD(keys_rank_as_if_each_were_measured);
    ADD(keys_come_out_in_order_however_they_go_in);
    ADD(places_on_a_line_come_out_sorted);
    ADD(the_narrow_phase_finds_what_testing_every_pair_does);
}
