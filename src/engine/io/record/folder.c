#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limbs.h"
#include "io/record/record.h"

enum { NAME_ROOM = 128, FILE_MODE = 0666, FOLDER_MODE = 0777 };

typedef enum { CLAIMED, TAKEN, REFUSED } claim;

/* Files that are appended to. One left without its manifest still makes a folder taken. */
static const char *const result_files[] = {"samples.csv", "counts.csv", "trace.csv", "cores.csv",
                                           "slices.csv",  "links.csv",  "wrong.csv"};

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

/* Like the other functions here that take no px_error, this leaves the cause in errno. */
static bool join(char path[PX_PATH_SIZE], const char *folder, const char *name, const char *end) {
    if (snprintf(path, PX_PATH_SIZE, "%s/%s%s", folder, name, end) < PX_PATH_SIZE) {
        return true;
    }
    errno = ENAMETOOLONG;
    return false;
}

/* Some file systems refuse to create what exists with another cause than EEXIST. */
static bool ensure_folder(const char *path) {
    if (mkdir(path, FOLDER_MODE) == 0) {
        return true;
    }
    const int cause = errno;
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) {
        return true;
    }
    errno = cause == EEXIST ? ENOTDIR : cause;
    return false;
}

static bool make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const bool made = ensure_folder(path);
        *slash = '/';
        if (!made) {
            return false;
        }
    }
    return ensure_folder(path);
}

/* The server decides an exclusive create, on NFS (version 3 and later) as on a local disk. */
static claim try_claim(const char *folder, const char *manifest) {
    char path[PX_PATH_SIZE];
    for (size_t i = 0; i < PX_COUNT(result_files); i++) {
        if (join(path, folder, result_files[i], "") && access(path, F_OK) == 0) {
            return TAKEN;
        }
    }
    if (!join(path, folder, manifest, "")) {
        return REFUSED;
    }
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (file < 0) {
        return errno == EEXIST ? TAKEN : REFUSED;
    }
    close(file);
    return CLAIMED;
}

static claim try_launch_folder(px_folder *folder, const char *out, unsigned number,
                               const char *manifest) {
    char name[32];
    snprintf(name, sizeof name, "launch-%u", number);
    if (!join(folder->path, out, name, "")) {
        return REFUSED;
    }
    if (mkdir(folder->path, FOLDER_MODE) != 0) {
        return errno == EEXIST ? TAKEN : REFUSED;
    }
    return try_claim(folder->path, manifest);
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
    px_folder top = {{0}};
    memcpy(top.path, out, length);
    *folder = top;
    claim outcome = make_folders(top.path) ? try_claim(top.path, manifest) : REFUSED;
    for (unsigned number = 2; outcome == TAKEN; number++) {
        outcome = try_launch_folder(folder, top.path, number, manifest);
    }
    const int cause = errno;
    px_stop_watch_file();
    return outcome == CLAIMED || px_bad_input(error, "cannot write results to %s: %s; %s", out,
                                              strerror(cause), remedy(cause));
}

/* Returns 0 or the cause of the failure. NFS may report a full disk only at the close. */
static int write_and_close(int file, const char *text, size_t length, bool durable) {
    signal(SIGXFSZ, SIG_IGN); /* so that a size limit fails the write, not the process */
    int cause = 0;
    while (length > 0 && !cause) {
        const ssize_t written = write(file, text, length);
        if (written > 0) {
            text += written;
            length -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            cause = written == 0 ? ENOSPC : errno;
        }
    }
    if (!cause && durable && fsync(file) != 0 && errno != EINVAL) {
        cause = errno;
    }
    if (close(file) != 0 && !cause && errno != EINTR) {
        cause = errno;
    }
    return cause;
}

bool px_folder_replace(const px_folder *folder, const char *name, const char *text, size_t length,
                       px_error *error) {
    char path[PX_PATH_SIZE];
    char draft[PX_PATH_SIZE];
    if (!join(path, folder->path, name, "") || !join(draft, folder->path, name, ".new")) {
        return cannot_write(name, errno, error);
    }
    const int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FILE_MODE);
    int cause = file < 0 ? errno : write_and_close(file, text, length, true);
    if (!cause && rename(draft, path) != 0) {
        cause = errno;
    }
    if (cause) {
        unlink(draft);
    }
    return !cause || cannot_write(path, cause, error);
}

bool px_folder_append(const px_folder *folder, const char *name, const char *text, size_t length,
                      px_error *error) {
    char path[PX_PATH_SIZE];
    if (!join(path, folder->path, name, "")) {
        return cannot_write(name, errno, error);
    }
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, FILE_MODE);
    if (file < 0) {
        return cannot_write(path, errno, error);
    }
    const off_t before = lseek(file, 0, SEEK_END);
    const int cause = write_and_close(file, text, length, false);
    if (!cause) {
        return true;
    }
    cannot_write(path, cause, error);
    if (before >= 0 && truncate(path, before) != 0 && errno != EINVAL) {
        px_error_prefix(error, "the last row may be cut short");
    }
    return false;
}
