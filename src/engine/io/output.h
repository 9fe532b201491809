/* Where a command's answers go. A regular file is written in the folder FILE.parts, and takes its
 * name only when it is whole. A device, a pipe or an inherited descriptor is written directly. */
#ifndef PX_OUTPUT_H
#define PX_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *stream;
    const char *name; /* as the user wrote it; NULL for plain standard output */
    int lock;         /* holds the draft against other jobs; -1 without a draft */
    char target[PATH_MAX], parts[PATH_MAX], draft[PATH_MAX];
} px_output;

/* `path` is NULL or "-" for standard output. A file that cannot be written is bad input. Only one
 * output is open at a time. Call px_output_close in any case. */
bool px_output_open(px_output *output, const char *path, px_error *error);
/* If `whole`, puts the file in place, and tells whether every write succeeded. Otherwise discards
 * the draft, leaves an earlier file as it was, and returns false. */
bool px_output_close(px_output *output, bool whole, px_error *error);

#endif
