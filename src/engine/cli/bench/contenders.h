/* The flags --libraries, --contender and --against. */
#ifndef PX_CLI_CONTENDERS_H
#define PX_CLI_CONTENDERS_H

#include "cli/command.h"

/* Collective. Loads the optional libraries, the contenders and the builds on every rank. From then
 * on, a contender that crashes or exits ends the program with a message that names it, and
 * status 1. */
bool px_arg_contenders(const px_invocation *call, px_error *error);

#endif
