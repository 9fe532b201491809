#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void px_error_set(px_error *error, px_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    error->culprit = 0;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void px_error_prefix(px_error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    const px_error cause = *error;
    px_error_set(error, cause.status, "%s: %s", context, cause.message);
    error->culprit = cause.culprit;
}

bool px_blame_member(px_error *error, const char *unit, size_t index) {
    if (unit) {
        px_error_prefix(error, "%s %zu", unit, index);
    }
    error->culprit = index + 1;
    return false;
}
