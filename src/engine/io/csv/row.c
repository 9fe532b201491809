#include "io/csv/row.h"

#include <string.h>

#include "io/number.h"

const char *px_next_cell(const char *cell) {
    return cell + strlen(cell) + 1;
}

static bool refuse_quote(const px_row *row, px_error *error) {
    return px_bad_input(error,
                        "line %zu, column %zu: the quote is never closed; close or remove it",
                        row->line, row->cell_count + 1);
}

static bool refuse_length(const px_row *row, px_error *error) {
    return px_bad_input(error,
                        "line %zu: the row is too long; an exponent or scalar may have %zu bits, "
                        "any other number %d bits, and other text %d MiB",
                        row->line, (size_t)PX_MAX_SCALAR_BITS, PX_MAX_BITS,
                        PX_MAX_TEXT_BYTES >> 20);
}

/* What the row may grow to while its next cell takes in further lines. */
static size_t limit_of(const px_row *row, px_row_layout layout) {
    return row->cell_count + 1 == layout.scalar_cell || row->raw.length > PX_MAX_TEXT_BYTES
               ? PX_MAX_ROW_BYTES
               : PX_MAX_TEXT_BYTES;
}

static bool continue_row(px_row *row, size_t limit, px_error *error) {
    if (!px_string_add(&row->raw, "\n", 1, error) ||
        !px_line_read(&row->reader, &row->raw, limit, error)) {
        return false;
    }
    const bool cut_short = row->reader.ended || row->reader.unfinished || row->raw.length >= limit;
    return !cut_short || refuse_quote(row, error);
}

/* Copies from just inside an opening quote, and leaves `at` past the closing one. */
static bool copy_quoted(px_row *row, size_t *at, px_row_layout layout, px_error *error) {
    for (;;) {
        const char *rest = row->raw.data + *at;
        const size_t length = strcspn(rest, "\"");
        const bool doubled = rest[length] && rest[length + 1] == '"';
        if (!px_string_add(&row->cells, rest, length + doubled, error)) {
            return false;
        }
        *at += length;
        if (rest[length]) {
            *at += 1 + doubled;
            if (!doubled) {
                return true;
            }
        } else if (!layout.multiline) {
            return true;
        } else if (!continue_row(row, limit_of(row, layout), error)) {
            return false;
        }
    }
}

/* bc ends each line of a long number but the last with a backslash. If the cell at `at` is such a
 * number, this joins its lines in the row's text. Any other backslash is text, as in C:\1\. */
static bool join_number(px_row *row, size_t at, px_row_layout layout, px_error *error) {
    const char stops[] = {layout.delimiter, '\\', '\0'};
    const size_t limit = limit_of(row, layout);
    for (px_string *raw = &row->raw; raw->length && raw->data[raw->length - 1] == '\\';) {
        char *piece = raw->data + at;
        const size_t length = strcspn(piece, stops);
        if (strcmp(piece + length, "\\") != 0) {
            return true;
        }
        piece[length] = '\0';
        if (!px_is_number(piece, true) || (length < 8 && !strpbrk(piece, PX_DECIMAL_DIGITS))) {
            piece[length] = '\\';
            return true;
        }
        at = --raw->length;
        if (!px_line_read(&row->reader, raw, limit, error)) {
            return false;
        }
        if (raw->length >= limit) {
            return refuse_length(row, error);
        }
        if (!raw->data[at] || !strchr(PX_HEX_DIGITS, raw->data[at])) {
            return px_bad_input(error,
                                "line %zu, column %zu: the number ends in a backslash, and no "
                                "digits follow; add the rest of it, or remove the backslash",
                                row->line, row->cell_count + 1);
        }
    }
    return true;
}

/* A # is plain text in "case #", in "#3" and in any column of data but the last. */
static bool starts_comment(const px_row *row, size_t width, const char *cell, const char *hash) {
    if (hash == cell) {
        return width && row->cell_count >= width;
    }
    return px_is_space(hash[-1]) && (width ? row->cell_count + 1 >= width : hash[1] == ' ');
}

/* Tidies and terminates the last cell, which begins at `start`. */
static bool finish_cell(px_row *row, size_t start, px_error *error) {
    char *cell = row->cells.data + start;
    size_t length = row->cells.length - start;
    if (px_is_space(*cell) || (length && px_is_space(cell[length - 1]))) {
        cell = px_trim(cell);
        length = strlen(cell);
    }
    if (length >= 3 && cell[0] == '=' && cell[1] == '"' && cell[length - 1] == '"') {
        cell += 2;
        length -= 3;
    } else if (cell[0] == '\'') {
        length -= 1 + (length >= 2 && cell[length - 1] == '\'');
        cell++;
    }
    if (cell != row->cells.data + start) {
        memmove(row->cells.data + start, cell, length);
    }
    row->cells.length = start + length;
    row->cell_count++;
    return px_string_add(&row->cells, "", 1, error);
}

bool px_row_split(px_row *row, px_row_layout layout, px_error *error) {
    row->cells.length = row->cell_count = 0;
    for (size_t at = 0;; at++) {
        const size_t start = row->cells.length;
        const size_t first_line = row->reader.line;
        while (row->raw.data[at] == ' ' ||
               (row->raw.data[at] == '\t' && layout.delimiter != '\t')) {
            at++;
        }
        const bool quoted = row->raw.data[at] == '"';
        if (quoted) {
            at++;
            if (!copy_quoted(row, &at, layout, error)) {
                return false;
            }
        } else if (layout.multiline && !join_number(row, at, layout, error)) {
            return false;
        }
        const char *rest = row->raw.data + at;
        size_t length = (size_t)(strchrnul(rest, layout.delimiter) - rest);
        const char *hash = memchr(rest, '#', length);
        const bool comment = hash && starts_comment(row, layout.width, rest, hash);
        length = comment ? (size_t)(hash - rest) : length;
        if (quoted && row->reader.line != first_line && strspn(rest, " \t") < length) {
            return refuse_quote(row, error);
        }
        if (layout.delimiter == ' ' && row->cell_count > 0 && !quoted && length == 0) {
            return true; /* spaces at the end of the line start no cell */
        }
        if (!px_string_add(&row->cells, rest, length, error) || !finish_cell(row, start, error)) {
            return false;
        }
        at += length;
        if (comment || !row->raw.data[at]) {
            return true;
        }
    }
}

/* Reads on past the usual limit if the row's exponent or scalar is too long for another operand. */
static bool finish_long_row(px_row *row, px_row_layout layout, px_error *error) {
    layout.multiline = false;
    if (!px_row_split(row, layout, error)) {
        return false;
    }
    const char *cell = row->cells.data;
    for (size_t place = 1; place <= row->cell_count; place++, cell = px_next_cell(cell)) {
        if (place == layout.scalar_cell && strlen(cell) > PX_MAX_BITS / 4 &&
            !px_line_read(&row->reader, &row->raw, PX_MAX_ROW_BYTES, error)) {
            return false;
        }
    }
    return !row->reader.unfinished || refuse_length(row, error);
}

bool px_row_read(px_row *row, px_row_layout layout, px_error *error) {
    do {
        row->raw.length = 0;
        row->line = row->reader.line + 1;
        if (!px_line_read(&row->reader, &row->raw, PX_MAX_TEXT_BYTES, error) ||
            (row->reader.unfinished && !finish_long_row(row, layout, error))) {
            return false;
        }
    } while (!row->reader.ended && !row->raw.data[strspn(row->raw.data, " \t\v\f,;|\"")]);
    return true;
}

void px_row_free(px_row *row) {
    px_string_free(&row->raw);
    px_string_free(&row->cells);
}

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
