/* What the readers share: strings, words and messages. */
#ifndef PX_TEXT_H
#define PX_TEXT_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

#define PX_DECIMAL_DIGITS "0123456789"
#define PX_HEX_DIGITS PX_DECIMAL_DIGITS "abcdefABCDEF"
#define PX_WHITE_SPACE " \t\n\v\f\r"

/* A string that grows. Start from {0}. Once anything was added, `data` is terminated. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} px_string;

bool px_string_add(px_string *string, const char *data, size_t length, px_error *error);
void px_string_free(px_string *string);

/* Writes a character as one to four bytes, and returns their number. */
size_t px_utf8_write(char *bytes, long code);
/* UTF-16 and JSON write some characters as a pair. If `low` is no second half, it is the result. */
bool px_is_high_surrogate(long code);
long px_join_surrogates(long high, long low);

/* Cuts white space from both ends, in place. */
char *px_trim(char *text);
bool px_is_space(char c);
/* Equality but for the case of ASCII letters, in every locale. */
bool px_same_word(const char *a, const char *b);

/* The start of a user's text, printable, for a message: `px_excerpt(typed).text`. */
typedef struct {
    char text[56];
} px_excerpt_text;

px_excerpt_text px_excerpt(const char *text);

/* Receives a line for each choice that a reader made between two meanings. {0} drops them. */
typedef struct {
    void (*receive)(const void *data, const char *line);
    const void *data;
} px_warnings;

void px_warn(const px_warnings *warnings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
