#include "suite.h"

#include "core/archive.h"
#include "core/file.h"
#include "core/inputs.h"
#include "core/memory.h"
#include "core/names.h"
#include "core/path.h"
#include "core/process.h"
#include "core/random.h"
#include "core/text.h"
#include "core/value.h"

#include <sys/stat.h>
#include <unistd.h>

static Bytes text_bytes(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

/* The first outputs that the PCG reference implementation's check program prints for seed 42, stream 54. */
START_TEST(random_is_pcg64)
{
    static const uint64_t expected[] = {0x86b1da1d72062b68, 0x1304aa46c9853d39, 0xa3670e9e0dd50358, 0xf9090e529a7dae00};
    Random random = random_start(42, 54);
    for (int i = 0; i < COUNT_OF(expected); i++)
        ck_assert_uint_eq(random_bits(&random), expected[i]);
}
END_TEST

/* As `xxh128sum` prints it for no input. */
START_TEST(hashes_are_canonical_xxh128)
{
    char text[HASH_TEXT_SIZE];
    ck_assert_str_eq(hash_text(text, hash_bytes("", 0)), "99aa06d3014798d86001c324468d497f");
}
END_TEST

START_TEST(sizes_that_overflow_are_refused)
{
    Error error;
    Arena arena = {0};
    Buffer buffer = {0};
    ASSERT_FAILS(memory_new(SIZE_MAX / 2, 4, &error), "not enough memory");
    ASSERT_FAILS(arena_new(&arena, SIZE_MAX / 2, 4, &error), "not enough memory");
    ck_assert(!buffer_extend(&buffer, SIZE_MAX - 8));
    buffer_write_u8(&buffer, 1);
    ASSERT_FAILS(buffer_check(&buffer, &error), "not enough memory");
}
END_TEST

START_TEST(a_reset_arena_holds_the_same_work_in_one_block)
{
    Error error;
    Arena arena = {0};
    for (int i = 0; i < 100; i++)
        ASSERT_OK(arena_new(&arena, 1000, 1, &error));
    arena_reset(&arena);
    const struct ArenaBlock *block = arena.block;
    for (int i = 0; i < 100; i++)
        ASSERT_OK(arena_new(&arena, 1000, 1, &error));
    ck_assert_ptr_eq(arena.block, block);
    arena_free(&arena);
}
END_TEST

START_TEST(names_survive_any_order_of_removal)
{
    enum { COUNT = 500 };
    Error error;
    char names[COUNT][NUMBER_TEXT_SIZE];
    bool present[COUNT] = {0};
    NameTable table = {0};
    Random random = random_start(1, 0);
    for (int i = 0; i < COUNT; i++)
        snprintf(names[i], sizeof names[i], "n%d", i);
    for (int round = 0; round < 20000; round++) {
        const int i = (int)random_integer(&random, 0, COUNT - 1);
        ck_assert_int_eq(names_find(&table, names[i]), present[i] ? i : -1);
        if (present[i])
            names_remove(&table, names[i]);
        else
            ASSERT_OK(names_set(&table, names[i], i, &error));
        present[i] = !present[i];
    }
    names_free(&table);
}
END_TEST

static void check_escape(void (*write)(Buffer *, const char *), const char *text, const char *expected)
{
    Buffer out = {0};
    write(&out, text);
    ck_assert_str_eq(buffer_text(&out), expected);
    buffer_free(&out);
}

START_TEST(users_text_stays_text)
{
    const char *hostile = "=1+1\"</script>";
    check_escape(text_write_json, hostile, "\"=1+1\\\"\\u003c/script>\"");
    check_escape(text_write_xml, hostile, "=1+1&quot;&lt;/script&gt;");
    check_escape(text_write_csv, hostile, "\"'=1+1\"\"</script>\"");
    check_escape(text_write_csv, "-1.5", "-1.5");
    check_escape(text_write_shell, "it's $HOME", "'it'\\''s $HOME'");
    check_escape(text_write_json, "\xc3\xa9\xc3\x01", "\"\xc3\xa9\xef\xbf\xbd\\u0001\"");
    ck_assert(!text_is_utf8("\xed\xa0\x80", 3) && !text_is_utf8("\xc0\x80", 2) && text_is_utf8("\xf0\x9f\xa6\x8a", 4));
}
END_TEST

START_TEST(floats_read_back_exactly)
{
    char text[NUMBER_TEXT_SIZE];
    ck_assert_str_eq(text_from_float(text, 0.1F), "0.1");
    ck_assert_str_eq(text_from_double(text, 0.1 + 0.2), "0.30000000000000004");
    Random random = random_start(2, 0);
    for (int i = 0; i < 5000; i++) {
        const double number = ldexp(random_normal(&random), (int)random_integer(&random, -100, 100));
        ck_assert(strtod(text_from_double(text, number), NULL) == number);
        ck_assert(strtof(text_from_float(text, (float)number), NULL) == (float)number);
    }
}
END_TEST

START_TEST(paths_are_taken_apart_and_numbered)
{
    Error error;
    Arena arena = {0};
    ck_assert_str_eq(path_beside(&arena, "a/b.ini", "c.lua", &error), "a/c.lua");
    ck_assert_str_eq(path_beside(&arena, "a/b.ini", "/c.lua", &error), "/c.lua");
    ck_assert_str_eq(path_stem(&arena, "a.x/b.c.d", &error), "b.c");
    ck_assert_str_eq(path_folder(&arena, "/b", &error), "/");
    ck_assert_str_eq(path_absolute(&arena, "/a/.//b/../c", &error), "/a/b/../c");
    ck_assert_str_eq(path_with_variant(&arena, "out/w.bake", 12, &error), "out/w-0012.bake");
    ck_assert_str_eq(path_in_sequence(&arena, "%d/%s%n_%04d.png", 7, &error), "%d/%s%n_0007.png");
    ck_assert(!path_is_sequence("100%.png"));
    arena_free(&arena);
}
END_TEST

START_TEST(an_output_appears_whole_or_not_at_all)
{
    Error error;
    Arena arena = {0};
    Buffer contents = {0};
    OutputFile output;
    char **names;
    int count;
    ASSERT_OK(file_write("whole/deep/a.txt", text_bytes("old"), &error));
    ASSERT_OK(output_open(&output, "whole/deep/a.txt", &error));
    fputs("new", output.stream);
    output_discard(&output);
    ASSERT_OK(file_read("whole/deep/a.txt", &contents, &error));
    ck_assert_str_eq(buffer_text(&contents), "old");
    ASSERT_OK(file_list_folder(&arena, "whole/deep", &names, &count, &error));
    ck_assert_int_eq(count, 1);
    ASSERT_FAILS(file_write("whole/deep/a.txt/b", text_bytes(""), &error), "a file has its name");
    ASSERT_FAILS(file_read("whole", &contents, &error), "whole: it is a folder");
    ck_assert_int_eq(mkfifo("whole/pipe", 0600), 0);
    ASSERT_FAILS(file_read("whole/pipe", &contents, &error), "a pipe or a device");
    buffer_free(&contents);
    arena_free(&arena);
}
END_TEST

START_TEST(inputs_change_by_content_alone)
{
    Error error;
    Inputs inputs = {0}, decoded = {0};
    Buffer contents = {0};
    ASSERT_OK(file_write("inputs/a.txt", text_bytes("one"), &error));
    ASSERT_OK(inputs_read_file(&inputs, "inputs/a.txt", &contents, &error));
    ASSERT_FAILS(inputs_read_file(&inputs, "inputs/b.txt", &contents, &error), "No such file");
    inputs_encode(&inputs, &contents);
    ASSERT_OK(inputs_decode(&decoded, buffer_bytes(&contents), &error));
    ASSERT_OK(file_write("inputs/a.txt", text_bytes("one"), &error));
    ck_assert(!inputs_first_changed(&decoded, true));
    ASSERT_OK(file_write("inputs/b.txt", text_bytes(""), &error));
    ck_assert_ptr_eq(inputs_first_changed(&decoded, true), &decoded.items[1]);
    ASSERT_OK(file_write("inputs/a.txt", text_bytes("two"), &error));
    ck_assert_ptr_eq(inputs_first_changed(&decoded, true), &decoded.items[0]);
    buffer_free(&contents);
    inputs_free(&inputs);
    inputs_free(&decoded);
}
END_TEST

START_TEST(a_child_gets_its_words_as_they_are)
{
    Error error;
    Process child;
    Buffer output = {0};
    const ProcessDefinition echo = {
        .arguments = (const char *[]){"sh", "-c", "printf %s \"$1$GIVEN\"; exit 3", "-", "$HOME;", NULL},
        .variables = (const char *[]){"GIVEN=x", NULL},
        .pipe_output = true};
    ASSERT_OK(process_start(&child, &echo, &error));
    ASSERT_OK(process_read_all(&child, &output, 0, &error));
    ck_assert_int_eq(process_wait(&child), 3);
    ck_assert_str_eq(buffer_text(&output), "$HOME;x");
    ASSERT_OK(process_start(
        &child, &(ProcessDefinition){.arguments = (const char *[]){"sleep", "60", NULL}, .pipe_output = true}, &error));
    ASSERT_FAILS(process_read_all(&child, &output, 0.01, &error), "took more than");
    process_kill(&child);
    buffer_free(&output);
}
END_TEST

START_TEST(every_cut_of_an_encoded_value_is_refused)
{
    Error error;
    Arena arena = {0};
    Buffer bytes = {0};
    Value table, decoded;
    ASSERT_OK(value_new_table(&arena, 2, 1, &table, &error));
    value_append(&table, value_integer(INT64_MIN));
    value_append(&table, value_vec3((Vec3){1, 2, 3}));
    value_add_field(&table, "name", value_text("fox"));
    ASSERT_OK(value_encode(&table, &bytes, &error));
    ASSERT_OK(value_decode(&arena, buffer_bytes(&bytes), &decoded, &error));
    ck_assert(decoded.table.items[0].integer == INT64_MIN && decoded.table.items[1].vec3.z == 3);
    ck_assert_str_eq(value_field(&decoded, "name")->text, "fox");
    for (size_t size = 0; size < bytes.size; size++)
        ASSERT_FAILS(value_decode(&arena, (Bytes){bytes.data, size}, &decoded, &error), "damaged");
    buffer_free(&bytes);
    arena_free(&arena);
}
END_TEST

typedef struct Sample {
    int count;
    float *values;
    char *name, *absent;
} Sample;

static void archive_sample(Archive *archive, Sample *sample)
{
    ARCHIVE(archive, sample->count);
    ARCHIVE_ARRAY(archive, sample->values, sample->count);
    archive_text(archive, &sample->name);
    archive_text(archive, &sample->absent);
}

START_TEST(an_archive_restores_only_when_whole)
{
    Error error;
    Buffer bytes = {0};
    Archive saving = archive_saving(&bytes);
    archive_sample(&saving, &(Sample){2, (float[]){1, 2}, (char[]){"fox"}, NULL});
    ASSERT_OK(archive_finish(&saving, &error));
    for (size_t size = 0; size <= bytes.size; size++) {
        Sample sample = {0};
        Archive restoring = archive_restoring((Bytes){bytes.data, size});
        archive_sample(&restoring, &sample);
        ck_assert(archive_finish(&restoring, &error) == (size == bytes.size));
        ck_assert(size < bytes.size || (sample.values[1] == 2 && strcmp(sample.name, "fox") == 0 && !sample.absent));
        free(sample.values);
        free(sample.name);
    }
    buffer_free(&bytes);
}
END_TEST

SUITE(core)
{
    ADD(random_is_pcg64);
    ADD(hashes_are_canonical_xxh128);
    ADD(sizes_that_overflow_are_refused);
    ADD(a_reset_arena_holds_the_same_work_in_one_block);
    ADD(names_survive_any_order_of_removal);
    ADD(users_text_stays_text);
    ADD(floats_read_back_exactly);
    ADD(paths_are_taken_apart_and_numbered);
    ADD(an_output_appears_whole_or_not_at_all);
    ADD(inputs_change_by_content_alone);
    ADD(a_child_gets_its_words_as_they_are);
    ADD(every_cut_of_an_encoded_value_is_refused);
    ADD(an_archive_restores_only_when_whole);
}
