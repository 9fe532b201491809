/* The files that a user names to be read. */
#ifndef PX_FILES_H
#define PX_FILES_H

#include <stdio.h>
#include <sys/stat.h>

#include "base/owner.h"

/* Opens a file for reading; "-" is standard input. Refuses the file that an open px_output would
 * replace, and standard input that a launcher may garble. Close with px_file_close. */
FILE *px_file_open(const char *path, px_error *error);
void px_file_close(FILE **stream);
#define PX_FILE PX_AT_EXIT(px_file_close) FILE * /* a local that is closed as its scope ends */
/* How messages name the file. */
const char *px_file_label(const char *path);

bool px_is_open_as(const struct stat *file, int descriptor);

/* Refuses a file that an open px_output would replace. */
bool px_check_not_replaced(const struct stat *file, px_error *error);

/* The file that an open px_output will replace, and the flag that named it; or all zeros. */
typedef struct {
    struct stat file;
    const char *flag;
} px_replaced;
extern px_replaced px_replaced_files[2];

#endif
