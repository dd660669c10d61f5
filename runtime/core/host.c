#include "core/host.h"

#include <stdarg.h>
#include <stdio.h>

void host_log(const Host *host, LogLevel level, const char *format, ...)
{
    if (!host || !host->log)
        return;
    char line[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    host->log(host->context, level, line);
}

void host_progress(const Host *host, const char *task, int done, int total)
{
    if (host && host->progress)
        host->progress(host->context, task, done, total);
}

bool host_continue(const Host *host, Error *error)
{
    if (host && host->interrupt && host->interrupt->raised)
        return error_interrupt(error);
    return true;
}
