#include "cli/test_report.h"

#include "core/file.h"
#include "core/text.h"

#include <string.h>

void report_start_file(TestReport *report, const char *file)
{
    report->file = file;
    report->file_count = report->file_failures = 0;
    report->file_seconds = 0;
    buffer_clear(&report->cases);
}

/* An unescaped # would start a directive, such as SKIP. */
static void print_description(const char *text)
{
    for (; *text; text++)
        printf("%s%c", *text == '#' || *text == '\\' ? "\\" : "", *text == '\n' || *text == '\r' ? ' ' : *text);
}

static void print_tap(const TestReport *report, const char *name, const char *failure)
{
    printf("%s %d - ", failure ? "not ok" : "ok", report->count);
    print_description(report->file);
    if (name) {
        fputs(": ", stdout);
        print_description(name);
    }
    puts("");
    for (const char *line = failure; line && *line; line += *line != '\0') {
        const int length = (int)strcspn(line, "\r\n");
        printf("# %.*s\n", length, line);
        line += length;
    }
    fflush(stdout);
}

static void write_attribute(Buffer *out, const char *name, const char *value)
{
    buffer_print(out, " %s=\"", name);
    text_write_xml(out, value);
    buffer_print(out, "\"");
}

static void write_case(TestReport *report, const char *name, const char *failure, double seconds)
{
    Buffer *out = &report->cases;
    buffer_print(out, "    <testcase");
    write_attribute(out, "classname", report->file);
    write_attribute(out, "name", name ? name : report->file);
    buffer_print(out, " time=\"%.3f\"%s>", seconds, failure ? "" : "/");
    if (failure) {
        Buffer summary = {0};
        buffer_write(&summary, failure, strcspn(failure, "\n"));
        buffer_print(out, "<failure");
        write_attribute(out, "message", buffer_text(&summary));
        buffer_print(out, ">");
        text_write_xml(out, failure);
        buffer_print(out, "</failure></testcase>");
        buffer_free(&summary);
    }
    buffer_print(out, "\n");
}

void report_add(void *context, const char *name, const char *failure, double seconds)
{
    TestReport *report = context;
    report->count++;
    report->file_count++;
    report->failures += failure != NULL;
    report->file_failures += failure != NULL;
    report->file_seconds += seconds;
    print_tap(report, name, failure);
    write_case(report, name, failure, seconds);
}

void report_end_file(TestReport *report)
{
    if (report->file_count == 0)
        return;
    Buffer *out = &report->suites;
    buffer_print(out, "  <testsuite");
    write_attribute(out, "name", report->file);
    buffer_print(out, " tests=\"%d\" failures=\"%d\" errors=\"0\" time=\"%.3f\">\n%s  </testsuite>\n",
                 report->file_count, report->file_failures, report->file_seconds, buffer_text(&report->cases));
    out->failed |= report->cases.failed;
}

bool report_finish(TestReport *report, const char *junit, Error *error)
{
    printf("1..%d\n# %d passed, %d failed\n", report->count, report->count - report->failures, report->failures);
    if (!junit)
        return true;
    Buffer xml = {0};
    buffer_print(
        &xml,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%d\" failures=\"%d\">\n%s</testsuites>\n",
        report->count, report->failures, buffer_text(&report->suites));
    const bool written = buffer_check(&report->suites, error) && buffer_check(&xml, error) &&
                         file_write(junit, buffer_bytes(&xml), error);
    buffer_free(&xml);
    return written;
}

void report_free(TestReport *report)
{
    buffer_free(&report->cases);
    buffer_free(&report->suites);
}
