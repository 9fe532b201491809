/* A streaming JSON writer. The output is valid UTF-8 and the same in every locale. */
#ifndef PX_JSON_H
#define PX_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start from {.out = stream}. `key` is NULL inside an array and at the top. */
typedef struct {
    FILE *out;
    int depth;
    bool has_items;
    unsigned arrays; /* a bit for each open level, the innermost lowest */
} px_json;

void px_json_object(px_json *json, const char *key);
void px_json_array(px_json *json, const char *key);
void px_json_end(px_json *json); /* of either; the outermost also ends the line */
void px_json_string(px_json *json, const char *key, const char *value); /* NULL writes null */
void px_json_number(px_json *json, const char *key, double value);      /* not finite: null */
void px_json_strings(px_json *json, const char *key, const char *const *values); /* to a NULL */
void px_json_integer(px_json *json, const char *key, int64_t value);
void px_json_bool(px_json *json, const char *key, bool value);

#endif
