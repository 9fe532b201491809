/* Standard error: messages, and a line of progress where a person is watching. */
#ifndef PX_CONSOLE_H
#define PX_CONSOLE_H

#include <stdbool.h>

/* Prints "parexp-mpi: <text>" as one line. */
void px_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool px_on_terminal(void);
/* Redraws the line a few times a second, on a terminal only. `done` is from 0 to 1. */
void px_progress_show(double done, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Call before printing to standard output. */
void px_progress_clear(void);

#endif
