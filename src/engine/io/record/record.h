/* A launch's results folder: claimed without overwriting, and readable whenever the run dies. */
#ifndef PX_RECORD_H
#define PX_RECORD_H

#include "base/error.h"
#include "io/json.h"

enum { PX_FORMAT_VERSION = 1, PX_PATH_SIZE = 4096 };

/* Text that is gathered in memory. It must stay in place until it is closed. */
typedef struct {
    FILE *out;
    char *bytes;
    size_t length;
} px_buffer;

bool px_buffer_open(px_buffer *text, px_error *error);
void px_buffer_close(px_buffer *text);

/* Start from {0}, and close its text in any case. */
typedef struct {
    char path[PX_PATH_SIZE];
    char claimed[32]; /* when, in ISO 8601 */
    px_buffer text;   /* on its way into a file, which it reaches whole or not at all */
} px_folder;

/* Creates `out` and its parents, and claims it for this launch, safely against other launches.
 * If it holds results already, claims a new out/launch-N instead. An unwritable folder is bad
 * input. `manifest` names the file that marks the claim; the caller replaces it at once. */
bool px_folder_claim(px_folder *folder, const char *out, const char *manifest, px_error *error);

/* These two move the folder's text into a file. A reader of a replaced file sees the old contents
 * or the new. Appending creates the file if need be, and on a full disk adds nothing. */
bool px_folder_replace(px_folder *folder, const char *name, px_error *error);
bool px_folder_append(px_folder *folder, const char *name, px_error *error);

/* From now on SIGINT, SIGTERM and SIGUSR1 ask the run to stop at its next safe point. If `waking`,
 * they also end a wait for input. */
void px_stop_watch(bool waking);
bool px_stop_requested(void);

/* From now on the run also stops once the file that PAREXP_STOP_FILE names exists, which needs no
 * help from the launcher. px_folder_claim calls this, so only one rank asks the file system. */
void px_stop_watch_file(void);

/* Writes how many rounds this launch has recorded into the file that PAREXP_PROGRESS_FILE names, if
 * it is set. A job script reads it to continue after a kill. */
void px_progress_record(size_t rounds);

#endif
