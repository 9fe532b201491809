/* Where a command's answers go. A regular file is written in the folder FILE.parts, and takes its
 * name only when it is whole. A device, a pipe or an inherited descriptor is written directly. */
#ifndef PX_OUTPUT_H
#define PX_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "io/files.h"
#include "io/text.h"

typedef struct {
    const char *flag; /* that named it */
    const char *name; /* as the user wrote it; NULL for plain standard output */
    FILE *stream;     /* NULL if there is a draft */
    int file;         /* the draft, which it holds against other jobs; -1 without one */
    bool keep;        /* a failure leaves the draft; at first, whether an earlier job left it */
    px_replaced *replaced;
    int spool;            /* holds a stream's parts, while `room` is not 0 */
    size_t spooled, room; /* bytes */
    char target[PATH_MAX], parts[PATH_MAX], draft[PATH_MAX];
} px_output;

/* `path` is NULL or "-" for standard output. A file that cannot be written is bad input. A process
 * opens at most two files. Call px_output_close in any case. */
bool px_output_open(px_output *output, const char *flag, const char *path, px_error *error);
/* Replaces a draft that an earlier job left by a new one. */
bool px_output_restart(px_output *output, px_error *error);
/* Refuses a draft that was removed, or that another job has taken over. */
bool px_output_is_ours(const px_output *output, px_error *error);
/* Keeps a stream's parts back until px_output_finish, or until they outgrow their room. That is the
 * temporary folder's if `on_disk`, and otherwise 16 MiB of memory. */
void px_output_withhold(px_output *output, bool on_disk);

/* A draft takes its parts in any order, also from ranks that have only set `flag`, `name` and
 * `file`. A stream takes them in order. */
bool px_output_write(px_output *output, const px_string *part, size_t offset, px_error *error);
/* Returns once this process's parts of a draft are on the disk. */
bool px_output_sync(const px_output *output, px_error *error);
/* Cuts a draft to its length and syncs it, or gives a stream what was withheld. */
bool px_output_finish(px_output *output, size_t bytes, px_error *error);

/* If `whole`, puts the file in place, and tells whether every write succeeded. Otherwise leaves an
 * earlier file as it was, and returns false. */
bool px_output_close(px_output *output, bool whole, px_error *error);

#endif
