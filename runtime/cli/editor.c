#include "cli/editor.h"

#include "core/file.h"
#include "core/scalar.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HISTORY_LINES = 1000, MOST_CHOICES = 200, DEFAULT_COLUMNS = 80 };

static Editor *editor_of(EditLine *line)
{
    Editor *editor;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *get_prompt(EditLine *line)
{
    return editor_of(line)->prompt;
}

static void print_in_columns(EditLine *line, const char *choices)
{
    int widest = 0, columns = DEFAULT_COLUMNS, count = 0;
    for (const char *choice = choices; *choice; choice = strchr(choice, '\n') + 1)
        widest = int_max(widest, (int)strcspn(choice, "\n") + 2);
    el_get(line, EL_GETTC, "co", &columns, NULL);
    const int across = int_max(1, columns / int_max(widest, 1));
    for (; *choices && count < MOST_CHOICES; choices = strchr(choices, '\n') + 1, count++)
        printf("%s%-*.*s", count % across == 0 ? "\n" : "", widest, (int)strcspn(choices, "\n"), choices);
    puts(*choices ? "\n..." : "");
    fflush(stdout);
}

/* At the start of a line, Tab indents, so that code can be pasted. */
static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    const Editor *editor = editor_of(line);
    const LineInfo *typed = el_line(line);
    Buffer text = {0}, addition = {0}, choices = {0};
    buffer_write(&text, typed->buffer, (size_t)(typed->cursor - typed->buffer));
    if (strspn(buffer_text(&text), " ") == text.size)
        buffer_print(&addition, "  ");
    else
        editor->complete(editor->context, buffer_text(&text), &addition, &choices);
    const unsigned char action = addition.size > 0 ? CC_REFRESH : choices.size > 0 ? CC_REDISPLAY : CC_REFRESH_BEEP;
    if (addition.size > 0)
        el_insertstr(line, buffer_text(&addition));
    else if (choices.size > 0)
        print_in_columns(line, buffer_text(&choices));
    buffer_free(&text);
    buffer_free(&addition);
    buffer_free(&choices);
    return action;
}

/* Where the XDG Base Directory Specification puts state. Without a home, history lasts for the run. */
static void load_history(Editor *editor)
{
    Error ignored;
    HistEvent event;
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state)
        buffer_print(&editor->history_file, "%s/anim-runtime/history", state);
    else if (home && *home)
        buffer_print(&editor->history_file, "%s/.local/state/anim-runtime/history", home);
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    if (editor->history_file.size > 0 && file_make_folders(buffer_text(&editor->history_file), &ignored))
        history(editor->history, &event, H_LOAD, buffer_text(&editor->history_file));
}

void editor_open(Editor *editor)
{
    if (!isatty(STDIN_FILENO))
        return;
    /* Character types alone, for typing UTF-8: numbers and sorting keep the C locale. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1)
        setlocale(LC_CTYPE, "C.UTF-8");
    editor->history = history_init();
    editor->line = editor->history ? el_init("runtime", stdin, isatty(STDOUT_FILENO) ? stdout : stderr, stderr) : NULL;
    if (!editor->line)
        return;
    load_history(editor);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_PROMPT, get_prompt);
    el_set(editor->line, EL_HIST, history, editor->history);
    el_wset(editor->line, EL_ADDFN, L"complete", L"Complete a name", complete); /* el_set would leak copies */
    el_set(editor->line, EL_BIND, "^I", "complete", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor->line, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(editor->line, NULL);
}

void editor_close(Editor *editor)
{
    if (editor->line)
        el_end(editor->line);
    if (editor->history)
        history_end(editor->history);
    buffer_free(&editor->history_file);
}

static bool read_plainly(Buffer *text)
{
    const size_t before = text->size;
    for (int c = 0; c != '\n' && (c = getchar()) != EOF;)
        buffer_write_u8(text, (uint8_t)c);
    return text->size > before;
}

static void remember(Editor *editor, const char *typed)
{
    HistEvent event;
    Buffer entry = {0};
    buffer_write(&entry, typed, strcspn(typed, "\n"));
    if (strspn(buffer_text(&entry), " \t") < entry.size)
        history(editor->history, &event, H_ENTER, buffer_text(&entry));
    if (editor->history_file.size > 0)
        history(editor->history, &event, H_SAVE, buffer_text(&editor->history_file));
    buffer_free(&entry);
}

bool editor_read(Editor *editor, const char *prompt, Buffer *text)
{
    if (!editor->line)
        return read_plainly(text);
    int count;
    editor->prompt = prompt;
    el_resize(editor->line);
    const char *typed = el_gets(editor->line, &count);
    if (!typed || count <= 0) {
        puts("");
        return false;
    }
    buffer_print(text, "%s", typed);
    remember(editor, typed);
    return true;
}
