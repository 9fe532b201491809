#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/files.h"

/* The functions that take no px_error leave the cause of a failure in errno. */
static bool cannot_write(const px_output *output, px_status status, px_error *error) {
    const int cause = errno;
    return px_fail(error, status, "cannot write to %s (%s); %s",
                   output->name ? output->name : "standard output",
                   cause ? strerror(cause) : "a write failed",
                   status == PX_BAD_INPUT && cause != ENOSPC && cause != EDQUOT && cause != EFBIG
                       ? "give --output a file that you may write, in a folder that you may write"
                       : "send it somewhere with room");
}

static bool append(char path[PATH_MAX], size_t kept, const char *start, const char *end) {
    errno = ENAMETOOLONG;
    return kept + snprintf(path + kept, PATH_MAX - kept, "%s%s", start, end) < PATH_MAX;
}

/* A symbolic link stays, and the file that it leads to is made or replaced. The caller's stat has
 * ruled out a loop of links. */
static bool find_paths(px_output *output) {
    char link[PATH_MAX];
    bool ok = append(output->target, 0, output->name, "");
    for (ssize_t length; ok && (length = readlink(output->target, link, sizeof link - 1)) > 0;) {
        const char *slash = strrchr(output->target, '/');
        link[length] = '\0';
        ok = append(output->target, slash && *link != '/' ? slash + 1 - output->target : 0, link,
                    "");
    }
    return ok && append(output->parts, 0, output->target, ".parts") &&
           append(output->draft, 0, output->parts, "/answers");
}

/* Some parallel file systems have no locks. There the later of two jobs takes the draft over, and
 * the earlier one fails in put_in_place. */
static bool is_held_by_another(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool start_draft(px_output *output, px_error *error) {
    if (!find_paths(output) || (mkdir(output->parts, 0777) != 0 && errno != EEXIST)) {
        return cannot_write(output, PX_BAD_INPUT, error);
    }
    const int earlier = open(output->draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const bool busy = earlier >= 0 && is_held_by_another(earlier);
    if (earlier >= 0) {
        close(earlier);
    }
    if (busy) {
        return px_bad_input(error,
                            "another job is writing %s; wait for it, or give --output another name",
                            output->name);
    }
    unlink(output->draft);
    output->lock = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        px_replaced_file.st_ino ? 0600 : 0666);
    if (output->lock < 0) {
        return cannot_write(output, PX_BAD_INPUT, error);
    }
    flock(output->lock, LOCK_EX | LOCK_NB);
    if (px_replaced_file.st_ino) {
        /* The old group's rights must not pass to another group. */
        const bool same_group = fchown(output->lock, (uid_t)-1, px_replaced_file.st_gid) == 0;
        fchmod(output->lock, px_replaced_file.st_mode & (same_group ? 0777 : 0707));
    }
    /* A trial byte shows a disk that is full already. */
    return (pwrite(output->lock, "\n", 1, 0) == 1 && ftruncate(output->lock, 0) == 0 &&
            (output->stream = fdopen(dup(output->lock), "w"))) ||
           cannot_write(output, PX_BAD_INPUT, error);
}

bool px_output_open(px_output *output, const char *path, px_error *error) {
    *output = (px_output){.stream = stdout, .lock = -1};
    if (!path || strcmp(path, "-") == 0) {
        return true;
    }
    output->name = path;
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, not the process */
    signal(SIGPIPE, SIG_IGN);
    struct stat file;
    if (stat(path, &file) != 0) {
        return errno == ENOENT ? start_draft(output, error)
                               : cannot_write(output, PX_BAD_INPUT, error);
    }
    if (px_is_open_as(&file, STDOUT_FILENO)) {
        return true;
    }
    if (!S_ISREG(file.st_mode) || px_is_open_as(&file, STDERR_FILENO) ||
        strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path) {
        return (output->stream = fopen(path, "ae")) || cannot_write(output, PX_BAD_INPUT, error);
    }
    px_replaced_file = file;
    return access(path, W_OK) == 0 ? start_draft(output, error)
                                   : cannot_write(output, PX_BAD_INPUT, error);
}

/* NFS may report a full disk only at the fsync or the close. */
static bool finish_stream(const px_output *output) {
    errno = 0;
    const bool written = fflush(output->stream) == 0 && !ferror(output->stream) &&
                         (output->lock < 0 || fsync(output->lock) == 0 || errno == EINVAL);
    return (output->stream == stdout || fclose(output->stream) == 0) && written;
}

static bool put_in_place(const px_output *output, bool whole, px_error *error) {
    struct stat draft;
    if (stat(output->draft, &draft) != 0 || !px_is_open_as(&draft, output->lock)) {
        return whole && px_fail(error, PX_FAILED,
                                "%s was removed, or another job took it over; run again, and give "
                                "each job its own --output",
                                output->parts);
    }
    if (!whole) {
        unlink(output->draft);
        return false;
    }
    return rename(output->draft, output->target) == 0 ||
           px_fail(error, PX_FAILED, "cannot replace %s (%s); take the whole answers from %s",
                   output->name, strerror(errno), output->draft);
}

bool px_output_close(px_output *output, bool whole, px_error *error) {
    if (output->stream && !finish_stream(output) && whole) {
        whole = cannot_write(output, PX_FAILED, error);
    }
    if (output->lock >= 0) {
        whole = put_in_place(output, whole, error);
        close(output->lock);
        rmdir(output->parts);
    }
    px_replaced_file = (struct stat){0};
    return whole;
}
