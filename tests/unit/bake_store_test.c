/* A bake gives back what was put in or says why not, whatever has happened to the run or to the file. */
#include "bake/catalog.h"
#include "bake/frame_codec.h"
#include "bake_samples.h"
#include "core/file.h"
#include "core/memory.h"
#include "suite.h"

#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const Host host;

static Bytes text_bytes(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

static BakeReader *open_bake(const char *path)
{
    Error error;
    BakeReader *reader = bake_open(path, &error);
    ASSERT_OK(reader);
    return reader;
}

static void assert_whole(const char *path, Hash digest)
{
    Error error;
    BakeReader *reader = open_bake(path);
    ck_assert(bake_info(reader)->complete && hash_equal(bake_info(reader)->digest, digest));
    ASSERT_OK(bake_verify(reader, &host, &error));
    bake_close(reader);
}

static void assert_files_beside(const char *path, int wanted)
{
    Error error;
    Arena arena = {0};
    char folder[SAMPLE_PATH_SIZE], **names;
    int count;
    ASSERT_OK(file_exists(path) && file_list_folder(&arena, sample_path(folder, "."), &names, &count, &error));
    ck_assert_int_eq(count, wanted + 1);
    arena_free(&arena);
}

START_TEST(frames_come_back_in_any_order)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    Frame wanted = {0}, read = {0};
    Hash chain = {0}, digest, stored;
    const Hash whole = write_sample(sample_path(path, "a.bake"), -3, 57, NULL);
    BakeReader *reader = open_bake(path);
    const int strides[] = {1, 60, 2, 17, 0};
    for (int pass = 0; pass < COUNT_OF(strides); pass++)
        for (int i = 0; i < 61; i++) {
            const int number = i * strides[pass] % 61 - 3;
            sample_frame(&wanted, number);
            ASSERT_OK(bake_read_frame(reader, number, &read, &error) && frame_digest(&wanted, &digest, &error) &&
                      bake_frame_digest(reader, number, &stored, &error));
            assert_same_frame(&read, &wanted);
            ck_assert(hash_equal(digest, stored));
            chain = pass == 0 ? hash_chain(chain, digest) : chain;
        }
    ck_assert(hash_equal(chain, whole));
    ASSERT_FAILS(bake_read_frame(reader, 58, &read, &error), "has no frame 58; its frames are -3 to 57");
    assert_files_beside(path, 0);
    bake_close(reader);
    frame_free(&wanted);
    frame_free(&read);
}

static void redraw(Frame *frame)
{
    buffer_print(&frame->drawing, "more");
}

static void empty_out(Frame *frame)
{
    Error error;
    const int number = frame->number;
    frame_clear(frame);
    frame->number = number;
    ASSERT_OK(number < 2 || frame_add_channel(frame, "none", NULL, CHANNEL_FLOAT64, 0, 1, &error));
}

START_TEST(the_digest_leaves_out_drawings_and_empty_frames_are_kept)
{
    char path[SAMPLE_PATH_SIZE];
    const Hash digest = write_sample(sample_path(path, "deep/down/a.bake"), 0, 3, NULL);
    ck_assert(hash_equal(write_sample(path, 0, 3, redraw), digest));
    assert_whole(path, write_sample(path, 0, 3, empty_out));
}

START_TEST(the_catalog_has_what_any_frame_has)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    Catalog catalog = {0};
    write_sample(sample_path(path, "a.bake"), 0, 25, NULL);
    BakeReader *reader = open_bake(path);
    ASSERT_OK(catalog_read(&catalog, reader, FRAME_RANGE_ALL, &error));
    ck_assert(catalog.object_count == 2 && catalog.objects[1].frames.first == 3 &&
              catalog.objects[1].frames.last == 25);
    ck_assert(catalog.channel_count == 7 && catalog.channels[6].frames.first == 20);
    ASSERT_FAILS(catalog_require_match(&catalog, "sheet/point", &error), "did you mean \"sheet/points\"");
    catalog_free(&catalog);
    bake_close(reader);
}

static void assert_checkpoint(BakeReader *reader, int age, int wanted_frame, const char *wanted)
{
    Error error;
    Buffer state = {0};
    int frame = 0;
    ASSERT_OK(bake_read_checkpoint(reader, age, &frame, &state, &error));
    ck_assert_str_eq(buffer_text(&state), wanted);
    ck_assert_int_eq(frame, wanted_frame);
    buffer_free(&state);
}

START_TEST(a_continued_bake_equals_a_straight_one)
{
    Error error;
    char path[SAMPLE_PATH_SIZE], partial[SAMPLE_PATH_SIZE];
    const Hash straight = write_sample(sample_path(path, "a.bake"), 0, 40, NULL);
    const char *const states[] = {"one", "two", "three", ""};
    BakeWriter *writer = sample_writer(path, 0);
    for (int i = 0; i < COUNT_OF(states); i++) {
        add_sample_frames(writer, 7 * i, 7 * i + 6);
        ASSERT_OK(bake_writer_commit(writer, text_bytes("inputs"), text_bytes(states[i]), &error));
    }
    add_sample_frames(writer, 28, 30);
    bake_writer_close(writer);
    assert_whole(path, straight);

    BakeReader *reader = open_bake(sample_path(partial, "a.bake.partial"));
    ck_assert(bake_info(reader)->frame_end == 27 && !bake_info(reader)->complete);
    assert_checkpoint(reader, 0, 20, "three");
    assert_checkpoint(reader, 1, 13, "two");
    assert_checkpoint(reader, 2, 0, "");
    bake_close(reader);

    for (int from_partial = 1; from_partial >= 0; from_partial--) {
        writer = bake_writer_open(path, &host, &error);
        ASSERT_FAILS(bake_writer_continue(writer, from_partial, 41, &error), "no frame 41");
        ASSERT_OK(bake_writer_continue(writer, from_partial, 13, &error));
        add_sample_frames(writer, 14, 40);
        finish_sample(writer);
        assert_whole(path, straight);
    }
    assert_files_beside(path, 0);
}

START_TEST(only_a_bake_is_ever_replaced)
{
    Error error;
    char path[SAMPLE_PATH_SIZE], other[SAMPLE_PATH_SIZE];
    ASSERT_OK(file_write(sample_path(path, "notes"), text_bytes("mine"), &error));
    ASSERT_FAILS(bake_writer_open(path, &host, &error), "is not a bake");
    ASSERT_FAILS(bake_open(path, &error), "notes: is not a bake");
    ck_assert(rename(path, sample_path(other, "notes.partial")) == 0);
    ASSERT_FAILS(bake_writer_open(path, &host, &error), "notes.partial: is there already");
    assert_files_beside(other, 0);
    ck_assert(mkfifo(sample_path(path, "pipe"), 0600) == 0);
    ASSERT_FAILS(bake_writer_open(path, &host, &error), "is not a bake");
    ASSERT_FAILS(bake_open(path, &error), "a special file");

    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, 5, NULL);
    ck_assert(truncate(path, 5000) == 0);
    ASSERT_FAILS(bake_open(path, &error), "damaged");
    write_sample(path, 0, 5, NULL);
    assert_whole(path, digest);
}

START_TEST(one_run_at_a_time_and_an_empty_one_leaves_nothing)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, 5, NULL);
    BakeWriter *writer = sample_writer(path, 0);
    add_sample_frames(writer, 0, 1);
    ASSERT_FAILS(bake_writer_open(path, &host, &error), "another run is writing");
    ASSERT_FAILS(bake_writer_open(path, &host, &error), "another run is writing");
    bake_writer_close(writer);
    assert_files_beside(path, 0);
    assert_whole(path, digest);
}

/* Frames large enough that SQLite writes pages out before each commit. Returns only on a failure. */
static void write_without_end(BakeWriter *writer, int first, Error *error)
{
    enum { WORDS = 200000 };
    Frame frame = {0};
    bool ok = true;
    for (int number = first; ok; number++) {
        frame_clear(&frame);
        frame.number = number;
        uint32_t *words = frame_add_channel(&frame, "noise", NULL, CHANNEL_INT32, WORDS, 1, error),
                 state = (uint32_t)number;
        for (int i = 0; i < WORDS; i++)
            words[i] = state = state * 2654435761U + 12345;
        ok = bake_writer_add(writer, &frame, error) &&
             (number % 4 != 0 ||
              bake_writer_commit(writer, text_bytes("inputs"), (Bytes){(uint8_t *)words, WORDS}, error));
    }
    frame_free(&frame);
}

START_TEST(a_partial_is_readable_after_a_kill_at_any_moment)
{
    Error error;
    char path[SAMPLE_PATH_SIZE], partial[SAMPLE_PATH_SIZE];
    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, 5, NULL);
    sample_path(partial, "a.bake.partial");
    for (int round = 0, found = 0; found < 10; round++) {
        const pid_t child = fork();
        if (child == 0) {
            write_without_end(sample_writer(path, 0), 0, &error);
            _exit(1);
        }
        usleep((useconds_t)(round * round * 250));
        int status;
        ck_assert(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        if (!file_exists(partial))
            continue;
        BakeReader *reader = open_bake(partial);
        ASSERT_OK(bake_verify(reader, &host, &error));
        found += bake_info(reader)->frame_end >= 0;
        bake_close(reader);
    }
    assert_whole(path, digest);
    write_sample(path, 0, 5, NULL);
    assert_files_beside(path, 0);
}

/* Of two threads, and told that it has a second to spare after each frame. */
static BakeWriter *background_writer(const char *path)
{
    static const Host two_threads = {.cpu.threads = 2};
    Error error;
    BakeWriter *writer = bake_writer_open(path, &two_threads, &error);
    ASSERT_OK(writer && bake_writer_start(writer, &(BakeHeader){.name = "sample", .fps = SAMPLE_FPS}, &error));
    bake_writer_expect_idle(writer, 1);
    return writer;
}

static void add_ramp(Frame *frame)
{
    enum { WORDS = 10000 };
    Error error;
    int32_t *words = frame_add_channel(frame, "ramp", NULL, CHANNEL_INT32, WORDS, 1, &error);
    for (int i = 0; i < WORDS; i++)
        words[i] = i * frame->number;
}

START_TEST(frames_stored_in_the_background_are_the_same)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, 24, add_ramp);
    BakeWriter *writer = background_writer(sample_path(path, "b.bake"));
    Frame frame = {0};
    for (int number = 0; number <= 24; number++) {
        sample_frame(&frame, number);
        add_ramp(&frame);
        bake_writer_expect_idle(writer, number % 5 != 0);
        ASSERT_OK(bake_writer_add(writer, &frame, &error));
        frame_clear(&frame);
    }
    frame_free(&frame);
    ck_assert(hash_equal(finish_sample(writer), digest));
    assert_whole(path, digest);
}

START_TEST(a_failed_write_keeps_what_was_committed)
{
    Error error;
    char path[SAMPLE_PATH_SIZE], partial[SAMPLE_PATH_SIZE];
    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, 5, NULL);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6000000, before.rlim_max});
    BakeWriter *writer = _i == 0 ? sample_writer(path, 0) : background_writer(path);
    write_without_end(writer, 0, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    ASSERT_FAILS(false, "a.bake: cannot write the bake: File too large");
    ASSERT_FAILS(bake_writer_commit(writer, (Bytes){0}, (Bytes){0}, &error), "an earlier write failed");
    bake_writer_close(writer);
    assert_whole(path, digest);
    BakeReader *reader = open_bake(sample_path(partial, "a.bake.partial"));
    ck_assert_int_eq(bake_info(reader)->frame_end, 4);
    ASSERT_OK(bake_verify(reader, &host, &error));
    bake_close(reader);
}

START_TEST(an_edited_database_is_refused)
{
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 3", "format version 3, and this release reads up to version 2"},
        {"PRAGMA application_id = 7", "is not a bake"},
        {"PRAGMA journal_mode = WAL", "its header is malformed"},
        {"CREATE TRIGGER t AFTER INSERT ON frames BEGIN DELETE FROM assets; END", "its tables are not"},
        {"ALTER TABLE frames RENAME TO f; CREATE VIEW frames AS SELECT * FROM f", "its tables are not"},
        {"ALTER TABLE frames ADD COLUMN more AS (zeroblob(1000))", "its tables are not"},
        {"DROP TABLE assets; CREATE VIRTUAL TABLE assets USING dbstat", "its tables are not"},
        {"DELETE FROM frames WHERE number = 2", "frame 2 is missing"},
        {"UPDATE frames SET data = (SELECT data FROM frames WHERE number = 0)", "frame 1 does not match its checksum"},
        {"UPDATE frames SET data = NULL", "frame 0 does not match its checksum"},
        {"DELETE FROM digests WHERE number = 5", "the digest of frame 5 is missing"},
        {"DELETE FROM assets WHERE rowid = 1", "is missing"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        char path[SAMPLE_PATH_SIZE];
        sqlite3 *database;
        remove(sample_path(path, "a.bake"));
        write_sample(path, 0, 5, NULL);
        ck_assert(sqlite3_open(path, &database) == SQLITE_OK);
        ck_assert_msg(sqlite3_exec(database, cases[i][0], NULL, NULL, NULL) == SQLITE_OK, "%s", cases[i][0]);
        sqlite3_close(database);
        BakeReader *reader = bake_open(path, &error);
        ASSERT_FAILS(reader && bake_verify(reader, &host, &error), cases[i][1]);
        bake_close(reader);
    }
}

/* Whether any damage was reported. Whatever does come back must be right, and the quick check must miss nothing. */
static bool read_damaged(const char *path, const Frame *wanted, int count, Hash digest)
{
    Error error;
    Frame frame = {0};
    BakeReader *reader = bake_open(path, &error);
    if (!reader)
        return true;
    const bool passes_check = bake_check(reader, &host, &error);
    bool failed = false;
    for (int number = 0; number < count; number++)
        if (bake_read_frame(reader, number, &frame, &error))
            assert_same_frame(&frame, &wanted[number]);
        else
            failed = true;
    ck_assert(hash_equal(bake_info(reader)->digest, digest) && bake_info(reader)->frame_end == count - 1);
    ck_assert_msg(!(failed && passes_check), "the check missed this: %s", error.message);
    frame_free(&frame);
    bake_close(reader);
    return !passes_check;
}

START_TEST(damage_is_reported_or_harmless)
{
    enum { FRAMES = 24, TRIALS = 1000 };
    Error error;
    char path[SAMPLE_PATH_SIZE];
    Frame wanted[FRAMES] = {0};
    Buffer file = {0};
    const Hash digest = write_sample(sample_path(path, "a.bake"), 0, FRAMES - 1, NULL);
    ASSERT_OK(file_read(path, &file, &error));
    for (int number = 0; number < FRAMES; number++)
        sample_frame(&wanted[number], number);
    int reported = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        const Hash random = hash_bytes(&trial, sizeof trial);
        uint32_t place;
        memcpy(&place, &random, sizeof place);
        const bool truncates = trial % 5 == 0;
        /* A fifth of the flips go to the start of a page, where SQLite keeps its structure. */
        place = (place % (uint32_t)file.size) & (trial % 5 == 1 ? ~0xfe0U : ~0U);
        const uint8_t flip = truncates ? 0 : (uint8_t)(1 + random.bytes[4] % 255);
        file.data[place] ^= flip;
        FILE *stream = fopen(path, "r+b");
        ck_assert(fwrite(file.data, file.size, 1, stream) == 1 && fclose(stream) == 0 &&
                  (!truncates || truncate(path, place) == 0));
        file.data[place] ^= flip;
        reported += read_damaged(path, wanted, FRAMES, digest);
    }
    ck_assert_int_gt(reported, TRIALS / 3);
    for (int number = 0; number < FRAMES; number++)
        frame_free(&wanted[number]);
    buffer_free(&file);
}

SUITE(bake_store)
{
    ADD(frames_come_back_in_any_order);
    ADD(the_digest_leaves_out_drawings_and_empty_frames_are_kept);
    ADD(the_catalog_has_what_any_frame_has);
    ADD(a_continued_bake_equals_a_straight_one);
    ADD(only_a_bake_is_ever_replaced);
    ADD(one_run_at_a_time_and_an_empty_one_leaves_nothing);
    ADD(a_partial_is_readable_after_a_kill_at_any_moment);
    ADD(frames_stored_in_the_background_are_the_same);
    tcase_add_loop_test(tests, a_failed_write_keeps_what_was_committed, 0, 2);
    ADD(an_edited_database_is_refused);
    ADD(damage_is_reported_or_harmless);
}
