#include "analyzer/base/error.h"

#include "analyzer/base/text.h"

#include <stdio.h>

bool bp_fail(struct bp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(err->cause, sizeof err->cause, format, arguments);
    va_end(arguments);
    err->mend[0] = '\0';
    return false;
}

bool bp_error_mend(struct bp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(err->mend, sizeof err->mend, format, arguments);
    va_end(arguments);
    return false;
}

bool bp_error_context(struct bp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strconcat(context, ": ", err->cause, NULL);
    g_strlcpy(err->cause, whole, sizeof err->cause);
    return false;
}

char *bp_error_text(const struct bp_error *err)
{
    g_autofree char *line = g_strconcat(err->cause, err->mend[0] ? "; " : "", err->mend, NULL);
    return bp_printable(line, strlen(line));
}

void bp_error_print(const struct bp_error *err)
{
    g_autofree char *line = bp_error_text(err);
    if (err->cause[0])
        fprintf(stderr, "blockprof: %s\n", line);
}
