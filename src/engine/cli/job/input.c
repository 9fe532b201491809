#include "cli/job/input.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"

/* Each rank looks for about this many of the files at the start. It checks any that it opens. */
enum { SOUGHT_FILES = 16 };

px_stamp px_stamp_of(const struct stat *file) {
    return (px_stamp){S_ISREG(file->st_mode) ? file->st_size : -1, file->st_mtim};
}

bool px_has_stamp(const char *path, px_stamp stamp) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_size == stamp.size &&
           file.st_mtim.tv_sec == stamp.modified.tv_sec &&
           file.st_mtim.tv_nsec == stamp.modified.tv_nsec;
}

bool px_input_blame(const px_input *input, size_t file, px_error *error) {
    return px_blame(error, "%s", px_file_label(px_input_path(input, file)));
}

/* ---- The list of files ---- */

/* `file` is NULL for standard input. */
static bool add_file(px_input *input, const char *path, const struct stat *file, px_error *error) {
    /* A name such as /dev/stdin means another file on each rank, and /proc has no sizes. */
    const bool plain = file && strncmp(path, "/proc/", 6) != 0 &&
                       strncmp(path, "/dev/fd/", 8) != 0 && strcmp(path, "/dev/stdin") != 0;
    const px_source source = {input->names.length, plain ? px_stamp_of(file) : (px_stamp){-1, {0}}};
    input->files++;
    input->regular &= source.stamp.size >= 0;
    input->bytes += PX_MAX(source.stamp.size, 0);
    return ((!file || px_check_not_replaced(file, error)) || px_blame(error, "%s", path)) &&
           px_string_add(&input->names, path, strlen(path) + 1, error) &&
           px_string_add(&input->sources, (const char *)&source, sizeof source, error);
}

static bool cannot_open(const char *path, px_error *error) {
    return px_bad_input(error, "%s: cannot be opened (%s); check the path and permissions", path,
                        strerror(errno));
}

static int is_visible(const struct dirent *entry) {
    return *entry->d_name != '.';
}

/* The program never leaves the C locale, so names are in the order of their bytes. */
static bool add_folder(px_input *input, const char *folder, px_error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    const size_t before = input->files;
    bool ok = count >= 0 || cannot_open(folder, error);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        struct stat file;
        snprintf(path, sizeof path, folder[strlen(folder) - 1] == '/' ? "%s%s" : "%s/%s", folder,
                 entries[i]->d_name);
        ok = ok && (stat(path, &file) == 0 || cannot_open(path, error)) &&
             (S_ISDIR(file.st_mode) || add_file(input, path, &file, error));
        (free)(entries[i]); /* the C library's memory, so not through SimGrid's macro */
    }
    (free)(entries);
    return ok && (input->files > before ||
                  px_bad_input(error, "the folder %s has no files; name one that has", folder));
}

bool px_input_list(px_input *input, const px_args *args, px_error *error) {
    const px_string *paths = &args->repeated;
    input->regular = paths->length > 0;
    bool ok = true;
    for (size_t at = 0; ok && at < paths->length; at += strlen(paths->data + at) + 1) {
        const char *path = paths->data + at;
        struct stat file;
        ok = strcmp(path, "-") == 0   ? add_file(input, path, NULL, error)
             : stat(path, &file) != 0 ? cannot_open(path, error)
             : S_ISDIR(file.st_mode)  ? add_folder(input, path, error)
                                      : add_file(input, path, &file, error);
    }
    return ok;
}

static bool check_file(const px_input *input, size_t file, px_error *error) {
    const px_stamp stamp = px_input_source(input, file)->stamp;
    return stamp.size < 0 || px_has_stamp(px_input_path(input, file), stamp) ||
           px_bad_input(error, "it changed while the job ran, or is another file on some node; "
                               "leave it alone, on a disk that the nodes share");
}

bool px_input_share(px_input *input, const px_world *world, px_error *error) {
    if (!px_string_share(&input->names, world, true, error) ||
        !px_string_share(&input->sources, world, true, error)) {
        return false;
    }
    px_world_broadcast(world, &input->bytes, sizeof input->bytes);
    input->files = input->sources.length / sizeof(px_source);
    const size_t stride = px_ceil_div(input->files, SOUGHT_FILES);
    bool ok = true;
    for (size_t i = world->rank % stride; ok && i < input->files; i += stride) {
        ok = px_has_stamp(px_input_path(input, i), px_input_source(input, i)->stamp) ||
             px_bad_input(error, "%s does not see %s", world->place.host, px_input_path(input, i));
    }
    return px_world_agree(world, ok, error);
}

bool px_input_unchanged(const px_input *input, px_error *error) {
    for (size_t i = 0; i < input->files; i++) {
        if (!check_file(input, i, error)) {
            return px_input_blame(input, i, error);
        }
    }
    return true;
}

/* ---- Reading ---- */

static bool open_file(px_input *input, size_t file, px_error *error) {
    px_csv *csv = &input->csv;
    px_file_close(&csv->row.reader.stream);
    px_csv_free(csv);
    *csv = (px_csv){.row.reader.verbatim = csv->row.reader.verbatim,
                    .columns = csv->columns,
                    .hex = csv->hex,
                    .digest = csv->digest + csv->latest};
    input->file = file;
    csv->row.reader.stream = px_file_open(px_input_path(input, file), error);
    return csv->row.reader.stream && check_file(input, file, error);
}

static void hash_rows(px_input *input, bool wanted) {
    input->csv.key = input->hashes && wanted ? (input->file + 1) * 0x9e3779b97f4a7c15U : 0;
}

bool px_input_go_to(px_input *input, size_t file, px_csv_mark mark, uint64_t digest,
                    px_error *error) {
    const bool ok =
        (input->file == file && input->csv.row.reader.stream) || open_file(input, file, error);
    input->started = false;
    hash_rows(input, true);
    return ok && px_csv_seek(&input->csv, mark, digest, error);
}

void px_input_next(px_input *input) {
    px_csv *csv = &input->csv;
    while (!(input->refused = !px_csv_next(csv, &input->error)) && csv->row.reader.ended &&
           !(input->ended = input->file + 1 == input->files)) {
        const bool hashing = csv->key;
        input->base += csv->row.reader.line;
        if ((input->refused = !open_file(input, input->file + 1, &input->error))) {
            return;
        }
        hash_rows(input, hashing);
    }
}

size_t px_input_chunk_at(const px_input *input, size_t position) {
    size_t low = 0;
    for (size_t high = input->chunk_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(input->chunks[middle].position <= position ? &low : &high) = middle;
    }
    return low;
}

/* Stops just before the first row, comment or header from the position on. */
static bool skim_to(px_input *input, size_t position, px_error *error) {
    const px_chunk *chunk = &input->chunks[px_input_chunk_at(input, position)];
    px_csv *csv = &input->csv;
    bool ok = px_input_go_to(input, chunk->file, chunk->start, chunk->digest, error);
    input->base = chunk->position - chunk->start.line;
    input->ended = false;
    while (ok && input->base + csv->row.reader.line < position) {
        const px_csv_mark mark = px_csv_tell(csv);
        ok = px_csv_skim(csv, error);
        if (ok && (csv->row.reader.ended || px_input_position(input) >= position)) {
            return px_csv_seek(csv, mark, csv->digest, error);
        }
    }
    return ok;
}

void px_input_seek(px_input *input, size_t position) {
    if (input->chunks || !input->started) {
        input->refused = !(input->chunks ? skim_to(input, position, &input->error)
                                         : open_file(input, 0, &input->error));
        input->started = true;
        hash_rows(input, true);
        if (!input->refused) {
            px_input_next(input);
        }
    }
    while (!px_input_failed(input) && (px_input_position(input) < position ||
                                       (input->refused && input->csv.fault != PX_BAD_ROW))) {
        px_input_next(input);
    }
    hash_rows(input, !input->chunks); /* the next seek finds the digest again */
}

void px_input_free(px_input *input) {
    px_file_close(&input->csv.row.reader.stream);
    px_csv_free(&input->csv);
    px_string_free(&input->names);
    px_string_free(&input->sources);
    px_free(input->chunks);
}
