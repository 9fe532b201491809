#include "io/record/buffer.h"

#include <stdlib.h>

bool px_buffer_open(px_buffer *text, px_error *error) {
    *text = (px_buffer){0};
    text->out = open_memstream(&text->bytes, &text->length);
    return text->out || px_no_memory(error);
}

void px_buffer_close(px_buffer *text) {
    if (text->out) {
        fclose(text->out);
    }
    (free)(text->bytes); /* the C library's memory, so not through SimGrid's macro */
    *text = (px_buffer){0};
}

bool px_buffer_flush(px_buffer *text, px_file_writer *write, const px_folder *folder,
                     const char *name, px_error *error) {
    const bool ok = fflush(text->out) == 0 && !ferror(text->out)
                        ? write(folder, name, text->bytes, text->length, error)
                        : px_no_memory(error);
    fseek(text->out, 0, SEEK_SET);
    return ok;
}

bool px_buffer_save(px_buffer *text, px_file_writer *write, const px_folder *folder,
                    const char *name, px_error *error) {
    const bool ok = px_buffer_flush(text, write, folder, name, error);
    px_buffer_close(text);
    return ok;
}
