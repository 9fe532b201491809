#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/limbs.h"
#include "io/record/record.h"

/* A folder's path leaves this room for launch-N and a file's name. */
enum { NAME_ROOM = 128, FILE_MODE = 0666, FOLDER_MODE = 0777 };

/* Files that are appended to. One left without its manifest still makes a folder taken. */
static const char *const result_files[] = {"samples.csv", "counts.csv", "trace.csv", "cores.csv",
                                           "slices.csv",  "links.csv",  "wrong.csv"};

bool px_buffer_open(px_buffer *text, px_error *error) {
    *text = (px_buffer){0};
    text->out = open_memstream(&text->bytes, &text->length);
    return text->out || px_no_memory(error);
}

void px_buffer_close(px_buffer *text) {
    if (text->out) {
        fclose(text->out);
    }
    (free)(text->bytes); /* the C library's memory, so not through SimGrid's macro */
    *text = (px_buffer){0};
}

static const char *remedy(int cause) {
    switch (cause) {
    case ENOSPC:
    case EDQUOT:
        return "free some space, or give --out a folder on another disk";
    case EFBIG:
        return "raise the limit on file sizes (ulimit -f)";
    default:
        return "give --out a folder that you can write to";
    }
}

static bool cannot_write(const char *path, int cause, px_error *error) {
    return px_fail(error, PX_FAILED, "cannot write %s: %s; %s", path, strerror(cause),
                   remedy(cause));
}

typedef struct {
    char path[PX_PATH_SIZE];
} location;

static location join(const char *folder, const char *name, const char *end) {
    location joined;
    snprintf(joined.path, sizeof joined.path, "%.*s/%s%s", PX_PATH_SIZE - NAME_ROOM / 2, folder,
             name, end);
    return joined;
}

/* The functions here that return an int return 0, or the cause of their failure. */

/* Some file systems refuse to create what exists with another cause than EEXIST. */
static int make_folders(const char *folder) {
    location part = join(folder, "", "");
    for (char *slash = strchr(part.path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(part.path, F_OK) != 0 && mkdir(part.path, FOLDER_MODE) != 0 && errno != EEXIST) {
            return errno;
        }
        *slash = '/';
    }
    return 0;
}

/* EEXIST means taken. The server decides an exclusive create, on NFS (version 3 and later) as on a
 * local disk. */
static int try_claim(const char *folder, const char *manifest) {
    for (size_t i = 0; i < PX_COUNT(result_files); i++) {
        if (access(join(folder, result_files[i], "").path, F_OK) == 0) {
            return EEXIST;
        }
    }
    const int file =
        open(join(folder, manifest, "").path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    return file >= 0 && close(file) == 0 ? 0 : errno;
}

bool px_folder_claim(px_folder *folder, const char *out, const char *manifest, px_error *error) {
    size_t length = strlen(out);
    if (length == 0 || length >= PX_PATH_SIZE - NAME_ROOM) {
        return px_bad_input(error, "--out takes a folder's name of 1 to %d bytes, not %zu",
                            PX_PATH_SIZE - NAME_ROOM - 1, length);
    }
    while (length > 1 && out[length - 1] == '/') {
        length--;
    }
    snprintf(folder->path, PX_PATH_SIZE, "%.*s", (int)length, out);
    int cause = make_folders(folder->path);
    cause = cause ? cause : try_claim(folder->path, manifest);
    for (unsigned number = 2; cause == EEXIST; number++) {
        snprintf(folder->path + length, PX_PATH_SIZE - length, "/launch-%u", number);
        cause = mkdir(folder->path, FOLDER_MODE) == 0 ? try_claim(folder->path, manifest) : errno;
    }
    strftime(folder->claimed, sizeof folder->claimed, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    px_stop_watch_file();
    return cause ? px_bad_input(error, "cannot write results to %s: %s; %s", out, strerror(cause),
                                remedy(cause))
                 : px_buffer_open(&folder->text, error);
}

/* NFS may report a full disk only at the close. */
static int write_and_close(FILE *file, const px_buffer *text, bool durable) {
    signal(SIGXFSZ, SIG_IGN);       /* so that a size limit fails the write, not the process */
    setvbuf(file, NULL, _IONBF, 0); /* so that the text goes out in one piece */
    const bool written = fflush(text->out) == 0 && !ferror(text->out) &&
                         fwrite(text->bytes, 1, text->length, file) == text->length &&
                         (!durable || fsync(fileno(file)) == 0 || errno == EINVAL);
    const int cause = written ? 0 : ferror(text->out) ? ENOMEM : errno;
    return fclose(file) == 0 || cause ? cause : errno;
}

bool px_folder_replace(px_folder *folder, const char *name, px_error *error) {
    const location target = join(folder->path, name, "");
    const location draft = join(folder->path, name, ".new");
    FILE *file = fopen(draft.path, "we");
    int cause = file ? write_and_close(file, &folder->text, true) : errno;
    fseek(folder->text.out, 0, SEEK_SET);
    if (!cause && rename(draft.path, target.path) != 0) {
        cause = errno;
    }
    if (cause) {
        unlink(draft.path);
    }
    return !cause || cannot_write(target.path, cause, error);
}

bool px_folder_append(px_folder *folder, const char *name, px_error *error) {
    const location target = join(folder->path, name, "");
    FILE *file = fopen(target.path, "ae");
    const off_t before = file ? lseek(fileno(file), 0, SEEK_END) : -1;
    const int cause = file ? write_and_close(file, &folder->text, false) : errno;
    fseek(folder->text.out, 0, SEEK_SET);
    if (!cause) {
        return true;
    }
    cannot_write(target.path, cause, error);
    const bool restored = before < 0 || truncate(target.path, before) == 0 || errno == EINVAL;
    return !restored && px_blame(error, "the last row may be cut short");
}
