/* What the readers and writers share: strings, words and messages. */
#ifndef PX_TEXT_H
#define PX_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

#define PX_DECIMAL_DIGITS "0123456789"
#define PX_HEX_DIGITS PX_DECIMAL_DIGITS "abcdefABCDEF"
#define PX_ALPHANUMERICS PX_HEX_DIGITS "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ"
#define PX_WHITE_SPACE " \t\n\v\f\r"

/* A string that grows. Start from {0}. Once anything was added, `data` is terminated. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} px_string;

bool px_string_add(px_string *string, const char *data, size_t length, px_error *error);
void px_string_free(px_string *string);

/* A fast hash, for noticing an accidental change. The same on every machine of one byte order. */
uint64_t px_digest(const void *data, size_t length, uint64_t key);

/* Converts UTF-16 or UTF-32, under iconv's name, up to the first damaged or partial character.
 * Leaves the number of unread bytes in `length`, and returns that of the bytes written, which is at
 * most 3/2 of those read. */
size_t px_to_utf8(char *out, const char *encoding, const char *in, size_t *length);
/* The length of the well-formed UTF-8 sequence of two bytes or more at `text`, or 0. */
size_t px_utf8_length(const unsigned char *text);

/* Cuts white space from both ends, in place. */
char *px_trim(char *text);

static inline bool px_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Equality but for the case of ASCII letters, in every locale. */
bool px_same_word(const char *a, const char *b);
/* The index of the same word in a list that ends with NULL, or -1. */
int px_find_word(const char *word, const char *const *words);

/* The start of a user's text, printable, for a message: `px_excerpt(typed).text`. */
typedef struct {
    char text[56];
} px_excerpt_text;

px_excerpt_text px_excerpt(const char *text);

/* Writes a comma, and then any text as a CSV cell of one line. An apostrophe keeps a spreadsheet
 * from running it as a formula. */
void px_write_cell(FILE *out, const char *text);

/* A time with a fitting unit, such as "1.85 ms": `px_duration(seconds).text`. */
typedef struct {
    char text[32];
} px_figure;

px_figure px_duration(double seconds);

#endif
