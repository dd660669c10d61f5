/* What unit tests share. A file NAME_test.c ends in SUITE(NAME) { ADD(a_test); ... }, and is found by its name. */
#pragma once

#include "core/error.h"
#include "core/vec3.h"

#include <check.h>
#include <string.h>

#define SUITE(name)                                                                                                    \
    void name##_suite(TCase *tests);                                                                                   \
    void name##_suite(TCase *tests)
#define ADD(test) tcase_add_test(tests, test)

/* The path of one of the project's files, which holds until the next call. */
const char *project_file(const char *path);

/* Both expect an Error named `error` in scope. */
#define ASSERT_OK(call) ck_assert_msg(call, "%s failed: %s", #call, error.message)
#define ASSERT_FAILS(call, text)                                                                                       \
    do {                                                                                                               \
        ck_assert_msg(!(call), "%s did not fail", #call);                                                              \
        ck_assert_msg(strstr(error.message, text), "\"%s\" lacks \"%s\"", error.message, text);                        \
    } while (0)

#define ASSERT_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const double got_ = (actual), wanted_ = (expected);                                                            \
        ck_assert_msg(fabs(got_ - wanted_) <= (tolerance), "%s is %.17g, not %.17g", #actual, got_, wanted_);          \
    } while (0)

#define ASSERT_VEC3_NEAR(actual, expected, tolerance)                                                                  \
    do {                                                                                                               \
        const Vec3 got_ = (actual), wanted_ = (expected);                                                              \
        ck_assert_msg(vec3_distance(got_, wanted_) <= (tolerance), "%s is (%g, %g, %g), not (%g, %g, %g)", #actual,    \
                      got_.x, got_.y, got_.z, wanted_.x, wanted_.y, wanted_.z);                                        \
    } while (0)
