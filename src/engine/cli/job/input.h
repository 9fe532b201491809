/* A job's files, as one sequence of rows. A row's *position* is the number of lines before it, in
 * all the files. After a scan, any rank can go straight to any position. */
#ifndef PX_JOB_INPUT_H
#define PX_JOB_INPUT_H

#include <sys/stat.h>

#include "base/limbs.h"
#include "io/csv/csv_reader.h"
#include "io/options.h"

/* Enough to tell that a rank sees the same file as rank 0. Sent between ranks by memcpy. */
typedef struct {
    off_t size; /* negative unless it is a regular file */
    struct timespec modified;
} px_stamp;

px_stamp px_stamp_of(const struct stat *file);
bool px_has_stamp(const char *path, px_stamp stamp);

typedef struct {
    size_t name; /* where its path starts in the input's `names` */
    px_stamp stamp;
} px_source;

/* The rows that start in one stretch of a file. Sent between ranks by memcpy. */
typedef struct {
    enum { PX_UNREAD, PX_REFUSED, PX_SCANNED } state;
    size_t file, index; /* the latter among that file's chunks */
    px_csv_mark start, end;
    size_t position; /* of the start */
    uint64_t digest; /* of its rows; once the scan is over, of all the rows before it */
} px_chunk;

/* Set csv.columns and csv.hex, and csv.row.reader.verbatim if wanted. The others start as 0. */
typedef struct {
    px_csv csv;
    bool hashes; /* the digests are wanted */
    px_string names, sources;
    size_t files, bytes;
    bool regular; /* every file is */

    /* What a scan has found. */
    px_chunk *chunks;
    size_t chunk_count, chunk_bytes;
    size_t lines;
    uint64_t digest;

    /* The current row, which is also the csv's. */
    size_t file, base; /* the latter is the position of the file's first line */
    bool started, ended;
    bool refused; /* then `error` and csv.fault tell why */
    px_error error;
} px_input;

static inline const px_source *px_input_source(const px_input *input, size_t file) {
    return (const px_source *)input->sources.data + file;
}

static inline const char *px_input_path(const px_input *input, size_t file) {
    return input->names.data + px_input_source(input, file)->name;
}

/* SIZE_MAX after the last row. */
static inline size_t px_input_position(const px_input *input) {
    return input->ended ? SIZE_MAX : input->base + input->csv.row.line - 1;
}

/* Whether the current row is none, but a failure to read on. */
static inline bool px_input_failed(const px_input *input) {
    return input->refused && input->csv.fault == PX_BAD_FILE;
}

/* Lists the files of every --input. */
bool px_input_list(px_input *input, const px_args *args, px_error *error);
/* Collective: gives the other ranks that list, and fails if one does not see the files. */
bool px_input_share(px_input *input, const px_world *world, px_error *error);
/* Refuses regular files that have changed since they were listed. */
bool px_input_unchanged(const px_input *input, px_error *error);
/* Names the file in the error, and returns false. */
bool px_input_blame(const px_input *input, size_t file, px_error *error);

/* Collective: finds where the rows of regular files start, and refuses a file whose rows cannot be
 * told apart. */
bool px_input_scan(px_input *input, const px_world *world, px_error *error);
/* The last chunk that starts at or before the position. */
size_t px_input_chunk_at(const px_input *input, size_t position);
/* For the scan. */
bool px_input_go_to(px_input *input, size_t file, px_csv_mark mark, uint64_t digest,
                    px_error *error);

/* Makes the first row from this position on the current one. Then csv.digest is that of all the
 * rows before it. Without a scan it can only go forward. */
void px_input_seek(px_input *input, size_t position);
void px_input_next(px_input *input);
void px_input_free(px_input *input);

#endif
