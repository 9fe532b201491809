#include "base/suggest.h"

#include <string.h>

#include "base/limbs.h"
#include "base/limits.h"

/* Levenshtein distance between the names' first PX_NAME_SIZE characters, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t columns = strnlen(b, PX_NAME_SIZE);
    size_t row[PX_NAME_SIZE + 1];
    for (size_t j = 0; j <= PX_NAME_SIZE; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < PX_NAME_SIZE && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const size_t replace = diagonal + (strncasecmp(a + i, b + j - 1, 1) != 0);
            const size_t shift = PX_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = PX_MIN(replace, shift);
        }
    }
    return row[columns];
}

void px_suggest(px_suggestion *suggestion, const char *name) {
    const size_t distance = edit_distance(suggestion->typed, name);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}
