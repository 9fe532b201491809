/* The wanted values of a small file of JSON or of `key = value` lines. */
#ifndef PX_SETTINGS_H
#define PX_SETTINGS_H

#include "base/limits.h"
#include "io/text.h"

typedef struct {
    const char *keys[4]; /* its spellings, the usual one first; ends with NULL */
    px_string value;     /* a list's items are joined by commas */
    size_t line;         /* 0 if the file does not have it */
    bool decimal;        /* a bare JSON number */
} px_setting;

typedef struct {
    px_setting *items;
    size_t count;
    char title[PX_NAME_SIZE]; /* of the object or [section] around the values; may be empty */
} px_settings;

/* Other keys are ignored. A key that is given twice is refused. */
bool px_settings_read(px_settings *settings, FILE *stream, px_error *error);
void px_settings_free(px_settings *settings);

#endif
