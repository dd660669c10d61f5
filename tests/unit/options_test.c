#include "suite.h"

#include "core/options.h"

typedef struct Sample {
    int links;
    double floor;
    Vec3 from;
    bool on;
    FrameRange frames;
    PictureSize size;
    int64_t memory;
    PathList files;
} Sample;

static const Option rows[] = {
    OPTION(Sample, links, INTEGER, "", .minimum = 1, .maximum = 10),
    OPTION(Sample, floor, NUMBER_OR_FALSE, ""),
    OPTION(Sample, from, VEC3, ""),
    OPTION(Sample, on, BOOLEAN, ""),
    OPTION(Sample, frames, FRAMES, ""),
    OPTION(Sample, size, SIZE, ""),
    OPTION(Sample, memory, BYTES, ""),
    OPTION(Sample, files, PATHS, ""),
};

static const OptionTable table = {OPTION_TABLE(Sample, rows), .defaults = &(const Sample){.links = 4}};
static const Place place = {.file = "scenes/walk.ini", .line = 12};

static bool read_key(const char *key, const char *text, Sample *sample, Error *error)
{
    Arena arena = {0};
    Field field = {value_written(key, &place), value_written(text, &place)};
    const Value fields = {.type = VALUE_TABLE, .table = {.fields = &field, .field_count = 1}};
    const bool read = options_read(&table, &fields, sample, &(OptionContext){&arena, "[rope tail]", NULL}, error);
    arena_free(&arena);
    return read;
}

START_TEST(written_values_take_their_options_types)
{
    static const char *const vectors[] = {"1, -2.5, 3", "1 -2.5 3", "(1,-2.5,3)", "[ 1,\t-5/2, 3e0 ]", "{+1 -2.5 3.}"};
    Error error;
    Sample sample;
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        ASSERT_OK(read_key("FROM", vectors[i], &sample, &error));
        ASSERT_VEC3_NEAR(sample.from, ((Vec3){1, -2.5, 3}), 0);
        ck_assert_int_eq(sample.links, 4);
    }
    ASSERT_OK(read_key("floor", "0", &sample, &error) && sample.floor == 0);
    ASSERT_OK(read_key("floor", "No", &sample, &error) && !option_is_set(sample.floor));
    ASSERT_OK(read_key("on", "YES", &sample, &error) && sample.on);
    ASSERT_OK(read_key("frames", "-5:", &sample, &error) && sample.frames.first == -5 &&
              sample.frames.last == INT32_MAX);
    ASSERT_OK(read_key("frames", "7", &sample, &error) && sample.frames.first == 7 && sample.frames.last == 7);
    ASSERT_OK(read_key("size", "640 x 360", &sample, &error) && sample.size.width == 640 && sample.size.height == 360);
    ASSERT_OK(read_key("memory", "1.5G", &sample, &error) && sample.memory == INT64_C(3) << 29);
}
END_TEST

START_TEST(a_wrong_value_is_named_with_its_place)
{
    static const char *const cases[][3] = {
        {"link", "3", "scenes/walk.ini:12: [rope tail] has no key \"link\"; did you mean \"links\"?"},
        {"links", "11", "scenes/walk.ini:12: [rope tail] links must be from 1 to 10, not 11"},
        {"links", "2.5", "a whole number"},
        {"floor", "0,5", "decimal comma"},
        {"floor", "nan", "must be a number"},
        {"floor", "1e300", "must be within"},
        {"floor", "1/0", "must be a number"},
        {"from", "0,5, 1", "decimal comma"},
        {"from", "1, 2", "three numbers"},
        {"from", "1, 2, 3, 4", "three numbers"},
        {"on", "maybe", "yes or no"},
        {"frames", "9:3", "must not end before it starts"},
        {"size", "640x", "a size such as"},
        {"memory", "8 gallons", "an amount of memory"},
    };
    Error error;
    Sample sample;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(read_key(cases[i][0], cases[i][1], &sample, &error), cases[i][2]);
}
END_TEST

START_TEST(paths_repeat_and_are_relative_to_their_file)
{
    Error error;
    Arena arena = {0};
    Sample sample = {0};
    const Value value = value_written("a.lua", &place);
    for (int i = 0; i < 5; i++)
        ASSERT_OK(
            option_set(options_find(&table, "files"), &value, &sample, &(OptionContext){.arena = &arena}, &error));
    ck_assert_int_eq(sample.files.count, 5);
    for (int i = 0; i < 5; i++)
        ck_assert_str_eq(sample.files.paths[i], "scenes/a.lua");
    arena_free(&arena);
}
END_TEST

SUITE(options)
{
    ADD(written_values_take_their_options_types);
    ADD(a_wrong_value_is_named_with_its_place);
    ADD(paths_repeat_and_are_relative_to_their_file);
}
