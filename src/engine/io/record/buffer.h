/* Text that is gathered in memory, so that it reaches its file whole or not at all. */
#ifndef PX_BUFFER_H
#define PX_BUFFER_H

#include "io/record/record.h"

typedef struct {
    FILE *out;
    char *bytes;
    size_t length;
} px_buffer;

typedef bool px_file_writer(const px_folder *folder, const char *name, const char *text,
                            size_t length, px_error *error);

/* The text must stay in place until it is closed. */
bool px_buffer_open(px_buffer *text, px_error *error);
void px_buffer_close(px_buffer *text);

/* Hands the text to px_folder_append or px_folder_replace, and empties the buffer. */
bool px_buffer_flush(px_buffer *text, px_file_writer *write, const px_folder *folder,
                     const char *name, px_error *error);
/* The same, but closes it. */
bool px_buffer_save(px_buffer *text, px_file_writer *write, const px_folder *folder,
                    const char *name, px_error *error);

#endif
