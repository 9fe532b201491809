#include "io/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "ranks/launch.h"

px_replaced px_replaced_files[2];

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool px_is_open_as(const struct stat *file, int descriptor) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && same_file(file, &opened);
}

bool px_check_not_replaced(const struct stat *file, px_error *error) {
    for (const px_replaced *old = px_replaced_files; old < px_replaced_files + 2; old++) {
        if (old->flag && same_file(file, &old->file)) {
            return px_bad_input(error, "--%s would replace it; give --%s another name", old->flag,
                                old->flag);
        }
    }
    return true;
}

FILE *px_file_open(const char *path, px_error *error) {
    const bool dash = strcmp(path, "-") == 0;
    struct stat file;
    const bool found = (dash ? fstat(STDIN_FILENO, &file) : stat(path, &file)) == 0;
    FILE *stream = NULL;
    if (found && !px_check_not_replaced(&file, error)) {
        return NULL;
    }
    if (found && !S_ISREG(file.st_mode) && px_is_open_as(&file, STDIN_FILENO) &&
        px_launcher_garbles_input()) {
        px_error_set(error, PX_BAD_INPUT,
                     "the mpirun of Open MPI 5 may repeat parts of standard input, or never end "
                     "it; save the text in a file, and name that file");
    } else if (!(stream = dash ? stdin : fopen(path, "rbe"))) {
        px_error_set(error, PX_BAD_INPUT, "cannot be opened (%s); check the path and permissions",
                     strerror(errno));
    }
    return stream;
}

void px_file_close(FILE **stream) {
    if (*stream && *stream != stdin) {
        fclose(*stream);
    }
    *stream = NULL;
}

const char *px_file_label(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
