#include "io/csv/header.h"

#include <string.h>

static px_header match_cells(const px_row *row, const px_column *columns, char delimiter) {
    px_header found = {.layout = {.delimiter = delimiter, .width = row->cell_count}};
    const char *cell = row->cells.data;
    for (size_t place = 1; place <= row->cell_count; place++, cell = px_next_cell(cell)) {
        for (size_t i = 0; columns[i].name; i++) {
            if (px_same_word(cell + strspn(cell, "#" PX_WHITE_SPACE), columns[i].name)) {
                found.repeated = found.places[i] ? columns[i].name : found.repeated;
                found.matched += !found.places[i];
                found.places[i] = place;
                found.layout.scalar_cell = columns[i].scalar ? place : found.layout.scalar_cell;
            }
        }
    }
    for (size_t i = 0; columns[i].name && !found.missing; i++) {
        if (columns[i].required && !found.places[i]) {
            found.missing = columns[i].name;
        }
    }
    found.complete = found.matched && !found.missing;
    return found;
}

bool px_header_match(px_header *best, px_row *row, const px_column *columns, const char *delimiters,
                     px_error *error) {
    *best = (px_header){0};
    for (; *delimiters; delimiters++) {
        if (!px_row_split(row, (px_row_layout){.delimiter = *delimiters}, error)) {
            return false;
        }
        const px_header found = match_cells(row, columns, *delimiters);
        /* A title may mention every column's name among its words. */
        const bool prose = *delimiters == ' ' && found.matched + 1 < row->cell_count;
        if (found.matched > best->matched && !prose) {
            *best = found;
        }
    }
    return !best->matched ||
           px_row_split(row, (px_row_layout){.delimiter = best->layout.delimiter}, error);
}
