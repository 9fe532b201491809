/* Lines of text, however the file was saved. */
#ifndef PX_TEXT_H
#define PX_TEXT_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

/* Of a request file's row, and of a whole curve file. */
enum { PX_MAX_TEXT_BYTES = 8 << 20 };

/* Start from {0}. Once anything was added, `data` is terminated. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} px_buffer;

bool px_buffer_add(px_buffer *buffer, const char *data, size_t length, px_error *error);
void px_buffer_free(px_buffer *buffer);

/* Start from {.stream = stream}. */
typedef struct {
    FILE *stream;
    size_t line; /* the number of the latest line read, from 1 */
    bool ended;  /* the latest call found no line */
    int unit;    /* bytes per code unit; 0 until the encoding is known */
    bool big_endian;
    bool after_return;
    size_t position, filled;
    unsigned char block[4096];
} px_text;

/* Adds the next line, without its ending, to the buffer. Reads UTF-8, UTF-16, UTF-32 and one-byte
 * code pages, and writes typographic spaces, quotes and minus signs as their ASCII forms. */
bool px_text_line(px_text *text, px_buffer *buffer, px_error *error);

/* "-" is standard input. Close with px_file_close. */
FILE *px_file_open(const char *path, px_error *error);
void px_file_close(FILE *stream);
/* How messages name the file. */
const char *px_file_label(const char *path);

/* Cuts white space from both ends, in place. */
char *px_trim(char *text);
bool px_is_space(char c);
/* Equality but for the case of ASCII letters, in every locale. */
bool px_same_word(const char *a, const char *b);

/* The start of a user's text, printable, for a message: `px_excerpt(typed).text`. */
typedef struct {
    char text[56];
} px_short_text;

px_short_text px_excerpt(const char *text);

#endif
