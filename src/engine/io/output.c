#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/limbs.h"
#include "io/console.h"

/* The functions that take no px_error leave the cause of a failure in errno. */
static bool cannot_write(const px_output *output, px_status status, px_error *error) {
    const int cause = errno;
    const char *name = output->name ? output->name : "standard output";
    const char *why = cause ? strerror(cause) : "a write failed";
    if (status == PX_BAD_INPUT && cause != ENOSPC && cause != EDQUOT && cause != EFBIG) {
        return px_bad_input(error,
                            "cannot write to %s (%s); give --%s a file that you may write, in a "
                            "folder that you may write",
                            name, why, output->flag);
    }
    return px_fail(error, status, "cannot write to %s (%s); make room, or send it somewhere else",
                   name, why);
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

/* These locks end with the process that holds them, and also work over NFS. */
static int lock_bytes(int file, int command, short type, size_t start, size_t length) {
    struct flock range = {type, SEEK_SET, .l_start = (off_t)start, .l_len = (off_t)length};
    return fcntl(file, command, &range);
}

bool px_output_is_ours(const px_output *output, px_error *error) {
    struct stat draft;
    return (stat(output->draft, &draft) == 0 && px_is_open_as(&draft, output->file)) ||
           px_fail(error, PX_FAILED,
                   "%s was removed, or another job took it over; run again, and give each job its "
                   "own --%s",
                   output->parts, output->flag);
}

/* A job locks a byte far beyond the end. Some parallel file systems have no locks. There a later
 * job either writes the very same bytes, or starts a new draft and so makes the earlier job fail.
 */
static bool hold_draft(px_output *output, int file, px_error *error) {
    if (file < 0) {
        return cannot_write(output, PX_BAD_INPUT, error);
    }
    output->file = file;
    if ((lock_bytes(file, F_OFD_SETLK, F_WRLCK, (size_t)1 << 62, 1) != 0 &&
         (errno == EAGAIN || errno == EACCES)) ||
        !px_output_is_ours(output, error)) {
        close(file);
        output->file = -1;
        return px_bad_input(error,
                            "another job is writing %s; wait for it, or give --%s another name",
                            output->name, output->flag);
    }
    if (output->replaced) {
        /* The old group's rights must not pass to another group. */
        const struct stat *old = &output->replaced->file;
        fchmod(file, old->st_mode & (fchown(file, (uid_t)-1, old->st_gid) == 0 ? 0777 : 0707));
    }
    return true;
}

static bool create_draft(px_output *output, px_error *error) {
    const int file = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          output->replaced ? 0600 : 0666);
    /* A trial byte shows a disk that is full already. */
    return hold_draft(output, file, error) &&
           ((pwrite(file, "\n", 1, 0) == 1 && ftruncate(file, 0) == 0) ||
            cannot_write(output, PX_BAD_INPUT, error));
}

bool px_output_restart(px_output *output, px_error *error) {
    if (!output->keep) {
        return true;
    }
    const int earlier = output->file;
    output->keep = false;
    output->file = -1;
    unlink(output->draft);
    const bool ok = create_draft(output, error);
    close(earlier);
    return ok;
}

static bool start_draft(px_output *output, px_error *error) {
    if (!find_paths(output) || (mkdir(output->parts, 0777) != 0 && errno != EEXIST)) {
        return cannot_write(output, PX_BAD_INPUT, error);
    }
    const int earlier = open(output->draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    output->keep = earlier >= 0 || errno != ENOENT;
    return output->keep ? hold_draft(output, earlier, error) : create_draft(output, error);
}

bool px_output_open(px_output *output, const char *flag, const char *path, px_error *error) {
    *output = (px_output){flag, .stream = stdout, .file = -1};
    if (!path || strcmp(path, "-") == 0) {
        return true;
    }
    output->name = path;
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, not the process */
    signal(SIGPIPE, SIG_IGN);
    struct stat file;
    if (stat(path, &file) != 0) {
        output->stream = NULL;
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
    output->stream = NULL;
    output->replaced = px_replaced_files + (px_replaced_files->flag != NULL);
    *output->replaced = (px_replaced){file, flag};
    return access(path, W_OK) == 0 ? start_draft(output, error)
                                   : cannot_write(output, PX_BAD_INPUT, error);
}

void px_output_withhold(px_output *output, bool on_disk) {
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    signal(SIGXFSZ, SIG_IGN);
    on_disk = on_disk && append(path, 0, folder && *folder ? folder : P_tmpdir, "/parexp-XXXXXX") &&
              (output->spool = mkostemp(path, O_CLOEXEC)) >= 0 && unlink(path) == 0;
    output->spool = on_disk ? output->spool : memfd_create("answers", MFD_CLOEXEC);
    output->room = on_disk ? SIZE_MAX : output->spool >= 0 ? 16 << 20 : 0;
}

static bool write_at(int file, const px_string *part, size_t offset) {
    ssize_t written = 0;
    for (size_t done = 0; written >= 0 && done < part->length; done += (size_t)written) {
        written = pwrite(file, part->data + done, part->length - done, (off_t)(offset + done));
    }
    return written >= 0;
}

static bool print(const px_output *output, const char *data, size_t length, px_error *error) {
    px_progress_clear();
    return fwrite(data, length, 1, output->stream) == 1 || cannot_write(output, PX_FAILED, error);
}

/* Ends the withholding, and prints what was withheld if it is `wanted`. */
static bool release(px_output *output, bool wanted, px_error *error) {
    char block[1 << 16];
    for (size_t at = 0; wanted && at < output->spooled; at += sizeof block) {
        const size_t length = PX_MIN(sizeof block, output->spooled - at);
        wanted = pread(output->spool, block, length, (off_t)at) == (ssize_t)length
                     ? print(output, block, length, error)
                     : cannot_write(output, PX_FAILED, error);
    }
    if (output->room) {
        close(output->spool);
    }
    output->spooled = output->room = 0;
    return wanted;
}

bool px_output_write(px_output *output, const px_string *part, size_t offset, px_error *error) {
    const int file = output->file;
    if (part->length == 0) {
        return true;
    }
    if (output->spooled + part->length < output->room &&
        write_at(output->spool, part, output->spooled)) {
        output->spooled += part->length;
        return true;
    }
    if (file < 0) {
        return release(output, true, error) && print(output, part->data, part->length, error);
    }
    /* Without a lock, an NFS client may write whole pages, and so over its neighbours' bytes. */
    lock_bytes(file, F_OFD_SETLKW, F_WRLCK, offset, part->length);
    const bool ok = write_at(file, part, offset) || cannot_write(output, PX_FAILED, error);
    lock_bytes(file, F_OFD_SETLK, F_UNLCK, offset, part->length);
    /* The disk starts now, so that a later sync has little to wait for. */
    sync_file_range(file, (off_t)offset, (off_t)part->length, SYNC_FILE_RANGE_WRITE);
    return ok;
}

/* NFS may report a full disk only here. */
bool px_output_sync(const px_output *output, px_error *error) {
    return output->file < 0 || fdatasync(output->file) == 0 || errno == EINVAL ||
           cannot_write(output, PX_FAILED, error);
}

/* A draft may be longer than its answers, if an earlier launch had other input further on. */
bool px_output_finish(px_output *output, size_t bytes, px_error *error) {
    return output->file < 0                             ? release(output, true, error)
           : ftruncate(output->file, (off_t)bytes) == 0 ? px_output_sync(output, error)
                                                        : cannot_write(output, PX_FAILED, error);
}

static bool put_in_place(const px_output *output, bool whole, px_error *error) {
    if (!px_output_is_ours(output, whole ? error : &(px_error){0})) {
        return false;
    }
    if (!whole || !px_output_sync(output, error)) {
        if (!output->keep) {
            unlink(output->draft);
        }
        return false;
    }
    return rename(output->draft, output->target) == 0 ||
           px_fail(error, PX_FAILED, "cannot replace %s (%s); take the whole answers from %s",
                   output->name, strerror(errno), output->draft);
}

bool px_output_close(px_output *output, bool whole, px_error *error) {
    FILE *stream = output->stream;
    release(output, false, error);
    errno = 0;
    const bool flushed = !stream || (fflush(stream) == 0 && !ferror(stream));
    if (!((!stream || stream == stdout || fclose(stream) == 0) && flushed) && whole) {
        whole = cannot_write(output, PX_FAILED, error);
    }
    if (output->file >= 0) {
        whole = put_in_place(output, whole, error);
        close(output->file);
        rmdir(output->parts);
    }
    return whole;
}
