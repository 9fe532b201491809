#include "base/error.h"

void px_error_set(px_error *error, px_status status, const char *format, ...) {
    error->status = status;
    error->culprit = 0;
    PX_FORMAT_INTO(error->message, sizeof error->message, format);
}

void px_error_prefix(px_error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    PX_FORMAT_INTO(context, sizeof context, format);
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
