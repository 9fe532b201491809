/* "Did you mean": the known name that is nearest to a mistyped one. */
#ifndef PX_SUGGEST_H
#define PX_SUGGEST_H

#include <stddef.h>

/* Start from {.typed = text}, offer every known name, then read `nearest`. */
typedef struct {
    const char *typed;
    const char *nearest;
    size_t distance;
} px_suggestion;

void px_suggest(px_suggestion *suggestion, const char *name);

#endif
