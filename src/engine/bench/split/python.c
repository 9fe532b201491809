/* A split in Python runs in a process of its own, which sleeps between recordings and ends with
 * this one. That process runs recorder.py, which is compiled in, so any Python 3 will do. */
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/libraries/built_in.h"
#include "bench/split/split.h"
#include "io/record/record.h"

static char source[] = {
#include "recorder_py.h"
    0};

/* The next step. Where the user's code has raised, a step of kind -1 comes, and then the reason. */
static bool read_step(px_given_step *step, const px_library *split, px_error *error) {
    const bool read = fread(step, sizeof *step, 1, split->python) == 1;
    if (read && step->kind >= 0) {
        return true;
    }
    char reason[800] = "";
    if (read && fread(reason, 1, sizeof reason - 1, split->python) > 0) {
        return px_fail(error, PX_FAILED, "%s", reason);
    }
    return px_stop_requested()
               ? px_fail(error, PX_STOPPED, "stopped by a signal; the finished rounds are kept")
               : px_fail(error, PX_FAILED,
                         "Python has crashed or exited; run it with PYTHONFAULTHANDLER=1 to see "
                         "where, or name another Python 3 in PAREXP_PYTHON");
}

/* What the user's code prints goes to standard error, and stays out of `count`'s table. */
bool px_python_start(px_library *split, px_error *error) {
    char *named = getenv("PAREXP_PYTHON");
    char *argv[] = {named && *named ? named : "python3", "-c", source, split->path, NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        !(split->python = fdopen(ends[0], "r"))) {
        return px_fail(error, PX_FAILED, "cannot reach Python (%s)", strerror(errno));
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, *argv, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    px_given_step ready;
    const bool ok = failure == 0 ? read_step(&ready, split, error)
                                 : px_bad_input(error,
                                                "cannot start %.300s (%s); put it on the path, or "
                                                "name a Python 3 in PAREXP_PYTHON",
                                                *argv, strerror(failure));
    error->status = ok || error->status == PX_STOPPED ? error->status : PX_BAD_INPUT;
    return ok;
}

/* One line, a Python tuple, asks for the steps of all ranks. If it does not arrive, reading them
 * says why. */
static bool ask(const px_recorder *recorder) {
    const parexp_split *s = &recorder->shown;
    const int channel = fileno(recorder->split->python);
    PX_AT_EXIT(px_buffer_close) px_buffer line;
    if (!px_buffer_open(&line, recorder->error)) {
        return false;
    }
    gmp_fprintf(line.out, "%d, %ld, %.17e, %.17e, %s, 0x%Zx\n", s->ranks, s->bits, s->phi,
                s->density, s->can_negate ? "True" : "False", recorder->scalar);
    if (fflush(line.out) != 0 ||
        send(channel, line.bytes, line.length, MSG_NOSIGNAL) != (ssize_t)line.length) {
        shutdown(channel, SHUT_RDWR);
    }
    return true;
}

/* An END tells in `high` whether the rank has read the scalar. */
bool px_record_in_python(px_recorder *recorder) {
    bool ok = recorder->shown.rank > 0 || ask(recorder);
    for (px_given_step step = {.kind = PX_STEP_BASE}; ok && step.kind != PX_STEP_END;) {
        ok = read_step(&step, recorder->split, recorder->error) &&
             px_record_step(recorder, step) > 0;
        recorder->script->reads_scalar |= ok && step.kind == PX_STEP_END && step.high;
    }
    return ok;
}
