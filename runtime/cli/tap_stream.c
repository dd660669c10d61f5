/* A thread empties the pipe, since a test may write more than it holds. */
#include "cli/tap_stream.h"

#include "core/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 18 };

/* With the mutex held. It takes only what is there now, so that a child that never stops cannot hold up the results. */
static void copy_captured(TapStream *stream)
{
    char piece[BUFSIZ];
    int left = 0;
    ioctl(stream->captured, FIONREAD, &left);
    for (ssize_t size; left > 0 && (size = read(stream->captured, piece, sizeof piece)) > 0; left -= (int)size) {
        for (ssize_t i = 0; i < size; i++) {
            if (!stream->is_in_comment)
                fputs("# ", stream->results);
            putc(piece[i], stream->results);
            stream->is_in_comment = piece[i] != '\n';
        }
    }
    fflush(stream->results);
}

static void *copy_until_stopped(void *context)
{
    TapStream *stream = context;
    struct pollfd waits[] = {{.fd = stream->captured, .events = POLLIN}, {.fd = stream->stop, .events = POLLIN}};
    while (poll(waits, 2, -1) < 0 || !(waits[1].revents || (waits[0].revents & POLLHUP))) {
        pthread_mutex_lock(&stream->mutex);
        copy_captured(stream);
        pthread_mutex_unlock(&stream->mutex);
    }
    return NULL;
}

bool tap_stream_open(TapStream *stream, Error *error)
{
    int ends[2] = {-1, -1};
    const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    *stream = (TapStream){.results = output < 0 ? NULL : fdopen(output, "w"), .mutex = PTHREAD_MUTEX_INITIALIZER};
    const bool made = stream->results && (stream->stop = eventfd(0, EFD_CLOEXEC)) >= 0 && pipe2(ends, O_CLOEXEC) == 0;
    stream->captured = ends[0];
    const int cause = made ? thread_start(&stream->thread, STACK_SIZE, copy_until_stopped, stream) : errno;
    if (cause != 0)
        return error_set(error, "cannot take over standard output: %s", strerror(cause));
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    return true;
}

void tap_stream_begin(TapStream *stream)
{
    fflush(stdout);
    pthread_mutex_lock(&stream->mutex);
    copy_captured(stream);
    if (stream->is_in_comment)
        putc('\n', stream->results);
    stream->is_in_comment = false;
}

void tap_stream_end(TapStream *stream)
{
    fflush(stream->results);
    pthread_mutex_unlock(&stream->mutex);
}

bool tap_stream_close(TapStream *stream, Error *error)
{
    tap_stream_begin(stream);
    tap_stream_end(stream);
    eventfd_write(stream->stop, 1);
    pthread_join(stream->thread, NULL);
    dup2(fileno(stream->results), STDOUT_FILENO);
    close(stream->captured);
    close(stream->stop);
    const bool failed = ferror(stream->results);
    return (fclose(stream->results) == 0 && !failed) || error_set(error, "cannot write to standard output");
}
