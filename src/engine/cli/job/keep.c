/* --keep: cells that pass from a row to its answer as they came. */
#include <stdlib.h>
#include <string.h>

#include "cli/job/job.h"

/* A cell as it stands in the file, with any quotes. */
typedef struct px_span {
    const char *text;
    size_t length;
    bool quoted; /* as a whole */
} span;

static bool add_cell(px_string *out, span cell, px_error *error) {
    if (cell.quoted || strcspn(cell.text, ",\"\n") >= cell.length) {
        return px_string_add(out, cell.text, cell.length, error) &&
               px_string_add(out, ",", 1, error);
    }
    bool ok = px_string_add(out, "\"", 1, error);
    for (const char *at = cell.text; ok && at < cell.text + cell.length; at++) {
        ok = px_string_add(out, *at == '"' ? "\"\"" : at, 1 + (*at == '"'), error);
    }
    return ok && px_string_add(out, "\",", 2, error);
}

static bool add_name(void *context, char *name, px_error *error) {
    px_keep *keep = context;
    keep->count++;
    return px_string_add(&keep->names, name, strlen(name) + 1, error) &&
           add_cell(&keep->header, (span){name, strlen(name), false}, error);
}

bool px_keep_open(px_keep *keep, const px_args *args, px_error *error) {
    return px_arg_items(args, "keep", "", add_name, keep, error);
}

/* Finds up to `most` cells where px_row_split does, but leaves them whole. Returns how many. */
static size_t find_spans(span *spans, size_t most, const char *at, char delimiter) {
    for (size_t count = 0; count < most; at++) {
        const char *start = at + strspn(at, delimiter == '\t' ? " " : " \t");
        const char *closed = start;
        for (const char *quote; *closed == '"' && (quote = strchr(closed + 1, '"'));) {
            closed = quote + 1;
        }
        const char *end = strchrnul(closed, delimiter);
        const bool quoted = closed > start && closed + strspn(closed, " \t") >= end;
        at = quoted || delimiter == ' ' ? start : at;
        spans[count++] = (span){at, (size_t)((quoted ? closed : end) - at), quoted};
        if (!*(at = end)) {
            return count;
        }
    }
    return most;
}

/* From 1. */
static bool find_place(size_t *place, const char *wanted, const px_csv *csv, px_error *error) {
    const char *name = csv->names.data;
    size_t found = 0;
    for (size_t i = 1; i <= csv->header.layout.width; i++, name = px_next_cell(name)) {
        if (px_same_word(name, wanted) || px_same_word(name + strspn(name, "# "), wanted)) {
            *place = i;
            found++;
        }
    }
    return found == 1 || px_bad_input(error,
                                      "line %zu: --keep names '%s', and the header has %s of that "
                                      "name; name a column that it has once",
                                      csv->row.line, px_excerpt(wanted).text,
                                      found ? "several columns" : "no column");
}

bool px_keep_row(px_string *out, px_keep *keep, const px_csv *csv, px_error *error) {
    const size_t most = csv->row.cell_count + 1;
    const char delimiter = csv->header.layout.delimiter;
    if (!px_make_room(&keep->spans, &keep->capacity, most, sizeof *keep->spans, error)) {
        return false;
    }
    /* Typographic quotes and spaces stay, unless they are what parts the cells. */
    size_t count = find_spans(keep->spans, most, csv->row.raw.data, delimiter);
    if (strcmp(keep->verbatim.data, csv->row.raw.data) != 0 &&
        find_spans(keep->spans, most, keep->verbatim.data, delimiter) != count) {
        count = find_spans(keep->spans, most, csv->row.raw.data, delimiter);
    }
    const char *name = keep->names.data;
    bool ok = true;
    for (size_t i = 0, place = 0; ok && i < keep->count; i++, name = px_next_cell(name)) {
        ok = find_place(&place, name, csv, error) &&
             add_cell(out,
                      place <= PX_MIN(count, csv->row.cell_count) ? keep->spans[place - 1]
                                                                  : (span){"", 0, false},
                      error);
    }
    return ok;
}

void px_keep_free(px_keep *keep) {
    px_string_free(&keep->verbatim);
    px_string_free(&keep->names);
    px_string_free(&keep->header);
    free(keep->spans);
}
