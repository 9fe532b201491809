#include "io/console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

enum { BAR_WIDTH = 24, LINE_WIDTH = 78 };
static const double redraw_seconds = 0.2;

static bool progress_drawn;

void px_say(const char *format, ...) {
    char text[2048];
    PX_FORMAT_INTO(text, sizeof text, format);
    px_progress_clear();
    fprintf(stderr, "parexp-mpi: %s\n", text);
}

/* mpirun gives a rank a pipe, so what counts there is mpirun's own standard error. */
bool px_on_terminal(void) {
    if (!getenv("OMPI_COMM_WORLD_RANK")) {
        return isatty(STDERR_FILENO);
    }
    char link[64];
    char target[64] = "";
    snprintf(link, sizeof link, "/proc/%ld/fd/2", (long)getppid());
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target);
}

void px_progress_show(double done, const char *format, ...) {
    static int watched = -1;
    static double drawn_at;
    if (watched < 0) {
        watched = px_on_terminal();
    }
    if (!watched || (progress_drawn && px_now() - drawn_at < redraw_seconds)) {
        return;
    }
    done = fmin(fmax(done, 0), 1);
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(done * BAR_WIDTH));
    char line[LINE_WIDTH + 1];
    const int length = snprintf(line, sizeof line, "[%-*s] %3.0f%% ", BAR_WIDTH, bar, 100 * done);
    PX_FORMAT_INTO(line + length, sizeof line - length, format);
    fprintf(stderr, "\r%-*s\r", LINE_WIDTH, line);
    progress_drawn = true;
    drawn_at = px_now();
}

void px_progress_clear(void) {
    if (progress_drawn) {
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
        progress_drawn = false;
    }
}
