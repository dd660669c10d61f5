/* Runs every suite. Each test has a process of its own, and the current folder is a temporary one. */
#include "suite.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SUITE_ENTRY(name) void name##_suite(TCase *tests);
#include "suites.inc"
#undef SUITE_ENTRY

enum { HANG_SECONDS = 300, OPEN_FOLDERS = 16 };

static char project[PATH_MAX]; /* the folder that the tests were started in */

const char *project_file(const char *path)
{
    static char whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", project, path);
    return whole;
}

static void add_suite(SRunner *runner, const char *name, void (*fill)(TCase *))
{
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, HANG_SECONDS);
    fill(tests);
    suite_add_tcase(suite, tests);
    srunner_add_suite(runner, suite);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/runtime-unit-XXXXXX";
    if (!getcwd(project, sizeof project) || !mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(NULL);
#define SUITE_ENTRY(name) add_suite(runner, #name, name##_suite);
#include "suites.inc"
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
