#include "core/process.h"

#include "core/cpu.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 16, SIGNAL_STATUS = 128 };

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool sets_same_variable(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

/* Our environment with `variables` over it. */
static const char **merge_environment(const char *const *variables, Error *error)
{
    int added = 0, inherited = 0;
    while (variables && variables[added])
        added++;
    while (environ[inherited])
        inherited++;
    const char **merged = NEW(const char *, added + inherited + 1, error);
    if (!merged)
        return NULL;
    int count = 0;
    for (; count < added; count++)
        merged[count] = variables[count];
    for (int i = 0; i < inherited; i++) {
        bool replaced = false;
        for (int j = 0; j < added; j++)
            replaced |= sets_same_variable(variables[j], environ[i]);
        if (!replaced)
            merged[count++] = environ[i];
    }
    return merged;
}

/* Returns an errno value, or 0. */
static int spawn(pid_t *id, const ProcessDefinition *definition, int input, int output, const char **environment)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (definition->errors_to_output)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int cause = posix_spawnp(id, definition->arguments[0], &actions, NULL, (char *const *)definition->arguments,
                                   (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool process_start(Process *process, const ProcessDefinition *definition, Error *error)
{
    *process = (Process){.input = -1, .output = -1};
    const char **environment = merge_environment(definition->variables, error);
    if (!environment)
        return false;
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    const bool piped = (!definition->pipe_input || pipe2(input, O_CLOEXEC) == 0) &&
                       (!definition->pipe_output || pipe2(output, O_CLOEXEC) == 0);
    const int cause = piped ? spawn(&process->id, definition, input[0], output[1], environment) : errno;
    free((void *)environment);
    close_end(&input[0]);
    close_end(&output[1]);
    process->input = input[1];
    process->output = output[0];
    if (cause == 0)
        return true;
    process->id = 0;
    process_wait(process);
    return error_set(error, "cannot start %s: %s", definition->arguments[0], strerror(cause));
}

bool process_write(Process *process, Bytes bytes, Error *error)
{
    sigset_t pipe_signal, previous;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous);
    int cause = 0;
    while (bytes.size > 0 && cause == 0) {
        const ssize_t written = write(process->input, bytes.data, bytes.size);
        if (written >= 0)
            bytes = (Bytes){bytes.data + written, bytes.size - (size_t)written};
        else if (errno != EINTR)
            cause = errno;
    }
    if (cause == EPIPE)
        sigtimedwait(&pipe_signal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return cause == 0 || error_set(error, "it stopped reading: %s", strerror(cause));
}

bool process_read_all(Process *process, Buffer *output, double seconds, Error *error)
{
    const double deadline = clock_seconds() + seconds;
    for (;;) {
        const double left = deadline - clock_seconds();
        if (seconds > 0 && left <= 0)
            return error_set(error, "it took more than %g seconds", seconds);
        struct pollfd readable = {.fd = process->output, .events = POLLIN};
        if (poll(&readable, 1, seconds > 0 ? (int)(1000 * left) + 1 : -1) <= 0)
            continue;
        char piece[PIECE_SIZE];
        const ssize_t size = read(process->output, piece, sizeof piece);
        if (size == 0)
            return true;
        if (size < 0 && errno != EINTR)
            return error_set(error, "cannot read its output: %s", strerror(errno));
        buffer_write(output, piece, size > 0 ? (size_t)size : 0);
        if (!buffer_check(output, error))
            return false;
    }
}

int process_wait(Process *process)
{
    close_end(&process->input);
    close_end(&process->output);
    int status = 0;
    while (process->id > 0 && waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    process->id = 0;
    return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

void process_kill(Process *process)
{
    if (process->id > 0)
        kill(process->id, SIGKILL);
    process_wait(process);
}

bool process_own_path(char path[PROCESS_PATH_SIZE], Error *error)
{
    const ssize_t length = readlink("/proc/self/exe", path, PROCESS_PATH_SIZE - 1);
    if (length < 0) { /* a bare chroot has no /proc */
        const char *started_as = (const char *)getauxval(AT_EXECFN);
        return (started_as && realpath(started_as, path)) ||
               error_set(error, "cannot find this program's own file: %s", strerror(errno));
    }
    path[length] = '\0';
    if (access(path, X_OK) != 0) /* it was replaced while running */
        memcpy(path, "/proc/self/exe", sizeof "/proc/self/exe");
    return true;
}
