#include "input/table.h"

#include <string.h>

#include "base/limbs.h"

enum { MAX_TITLE_LINES = 1000 };

/* Spaces come last, so that they separate cells only where nothing else does. */
static const char delimiters[] = ",;\t| ";

/* The line that came nearest to being a header. */
typedef struct {
    size_t line;
    size_t matched;
    const char *missing;
    px_short_text excerpt;
} near_miss;

static bool read_line(px_table *table, px_error *error) {
    table->raw.length = 0;
    const bool ok = px_text_line(&table->text, &table->raw, error);
    table->line = table->text.line;
    return ok;
}

static bool is_blank(const char *line) {
    return line[strspn(line, " \t\v\f,;|\"")] == '\0';
}

/* A spreadsheet's error value starts like a comment, but its row must not vanish. */
static bool is_comment(const char *line) {
    static const char *const failures[] = {"#N/A",  "#NUM!",   "#VALUE!",
                                           "#REF!", "#DIV/0!", "#NAME?"};
    line += strspn(line, " \t\"");
    for (size_t i = 0; i < PX_COUNT(failures); i++) {
        if (strncmp(line, failures[i], strlen(failures[i])) == 0) {
            return false;
        }
    }
    return *line == '#';
}

static bool refuse_quote(const px_table *table, px_error *error) {
    return px_bad_input(error,
                        "line %zu, column %zu: the quote is never closed; close or remove it",
                        table->line, table->cell_count + 1);
}

static bool continue_row(px_table *table, px_error *error) {
    if (!px_buffer_add(&table->raw, "\n", 1, error)) {
        return false;
    }
    const bool read = px_text_line(&table->text, &table->raw, error);
    if (table->text.ended || table->raw.length >= PX_MAX_TEXT_BYTES) {
        return refuse_quote(table, error);
    }
    return read;
}

/* Copies from just inside an opening quote, and leaves `at` past the closing one. */
static bool copy_quoted(px_table *table, size_t *at, bool multiline, px_error *error) {
    for (;;) {
        const char *rest = table->raw.data + *at;
        const size_t length = strcspn(rest, "\"");
        const bool doubled = rest[length] && rest[length + 1] == '"';
        if (!px_buffer_add(&table->split, rest, length + doubled, error)) {
            return false;
        }
        *at += length;
        if (rest[length]) {
            *at += 1 + doubled;
            if (!doubled) {
                return true;
            }
        } else if (!multiline) {
            return true;
        } else if (!continue_row(table, error)) {
            return false;
        }
    }
}

/* A # is plain text in "case #", in "#3" and in any column of data but the last. */
static bool starts_comment(const px_table *table, const char *cell, const char *hash, bool data) {
    if (hash == cell) {
        return data && table->cell_count >= table->width;
    }
    return px_is_space(hash[-1]) && (data ? table->cell_count + 1 >= table->width : hash[1] == ' ');
}

/* Splits the raw line into cells. In a row of data, a quoted cell may go on over further lines. */
static bool split_cells(px_table *table, char delimiter, bool data, px_error *error) {
    const char stops[] = {delimiter, '\0'};
    table->split.length = table->cell_count = 0;
    for (size_t at = 0;; at++) {
        const size_t first_line = table->text.line;
        at += strspn(table->raw.data + at, delimiter == '\t' ? " " : " \t");
        if (table->raw.data[at] == '"') {
            at++;
            if (!copy_quoted(table, &at, data, error)) {
                return false;
            }
        }
        char *rest = table->raw.data + at;
        size_t length = strcspn(rest, stops);
        char *hash = memchr(rest, '#', length);
        if (hash && starts_comment(table, rest, hash, data)) {
            *hash = '\0';
            length = hash - rest;
        }
        if (table->text.line != first_line && strspn(rest, " \t") < length) {
            return refuse_quote(table, error);
        }
        if (!px_buffer_add(&table->split, rest, length, error) ||
            !px_buffer_add(&table->split, "", 1, error)) {
            return false;
        }
        table->cell_count++;
        at += length;
        if (!table->raw.data[at]) {
            return true;
        }
    }
}

/* Steps through the split cells, once. Takes off what keeps a spreadsheet from reading a cell as a
 * number: ="12" and '12. */
static char *take_cell(char **cursor) {
    char *cell = *cursor;
    *cursor += strlen(cell) + 1;
    cell = px_trim(cell);
    const size_t length = strlen(cell);
    if (length >= 3 && cell[0] == '=' && cell[1] == '"' && cell[length - 1] == '"') {
        cell[length - 1] = '\0';
        return cell + 2;
    }
    if (length >= 2 && cell[0] == '\'' && cell[length - 1] == '\'') {
        cell[length - 1] = '\0';
    }
    return cell + (cell[0] == '\'');
}

/* What a line would mean as a header. */
typedef struct {
    size_t places[PX_MAX_COLUMNS];
    size_t matched;
    const char *missing;
    const char *repeated;
} header;

static header match_header(px_table *table) {
    header found = {0};
    char *cursor = table->split.data;
    for (size_t place = 1; place <= table->cell_count; place++) {
        char *cell = take_cell(&cursor);
        cell = px_trim(cell + strspn(cell, "#"));
        for (size_t i = 0; table->columns[i].name; i++) {
            if (px_same_word(cell, table->columns[i].name)) {
                found.repeated = found.places[i] ? table->columns[i].name : found.repeated;
                found.matched += !found.places[i];
                found.places[i] = place;
            }
        }
    }
    for (size_t i = 0; table->columns[i].name && !found.missing; i++) {
        if (table->columns[i].required && !found.places[i]) {
            found.missing = table->columns[i].name;
        }
    }
    return found;
}

/* Takes the raw line as the header if it is one. Once the delimiter is known, only that is tried.
 */
static bool try_header(px_table *table, const char *tried, bool *taken, near_miss *miss,
                       px_error *error) {
    header best = {0};
    char delimiter = 0;
    size_t width = 0;
    for (; *tried; tried++) {
        if (!split_cells(table, *tried, false, error)) {
            return false;
        }
        const header found = match_header(table);
        /* A title may mention every column's name among its words. */
        const bool prose = *tried == ' ' && found.matched + 1 < table->cell_count;
        if (found.matched > best.matched && !prose) {
            best = found;
            delimiter = *tried;
            width = table->cell_count;
        }
    }
    *taken = best.matched && !best.missing;
    if (*taken) {
        memcpy(table->places, best.places, sizeof best.places);
        table->delimiter = delimiter;
        table->width = width;
    } else if (!miss->line || best.matched > miss->matched) {
        *miss = (near_miss){table->line, best.matched, best.missing, px_excerpt(table->raw.data)};
    }
    return !*taken || !best.repeated ||
           px_bad_input(error,
                        "line %zu: the header has two columns named '%s'; rename or remove "
                        "one",
                        table->line, best.repeated);
}

static bool refuse_header(const px_table *table, const near_miss *miss, px_error *error) {
    char wanted[128] = "";
    for (const px_column *column = table->columns; column->name; column++) {
        const size_t length = strlen(wanted);
        if (column->required) {
            snprintf(wanted + length, sizeof wanted - length, length ? ",%s" : "%s", column->name);
        }
    }
    if (!miss->line) {
        return px_bad_input(error, "there is no header and no row; start with the line %s", wanted);
    }
    if (miss->matched) {
        return px_bad_input(error, "line %zu: the header '%s' has no column '%s'; it needs %s",
                            miss->line, miss->excerpt.text, miss->missing, wanted);
    }
    return px_bad_input(error,
                        "line %zu: '%s' is not a header, and none follows; put the line %s "
                        "above the rows",
                        miss->line, miss->excerpt.text, wanted);
}

static bool find_header(px_table *table, px_error *error) {
    near_miss miss = {0};
    for (size_t titles = 0; titles < MAX_TITLE_LINES && !table->delimiter;) {
        bool taken = false;
        if (!read_line(table, error)) {
            return false;
        }
        if (table->text.ended) {
            break;
        }
        if (is_blank(table->raw.data)) {
            continue;
        }
        near_miss ignored = {0};
        const bool comment = is_comment(table->raw.data);
        titles += !comment;
        if (!try_header(table, delimiters, &taken, comment ? &ignored : &miss, error)) {
            return false;
        }
        table->provisional = taken && comment;
    }
    return table->delimiter || refuse_header(table, &miss, error);
}

static bool pick_cells(px_table *table, px_error *error) {
    for (size_t i = 0; table->columns[i].name; i++) {
        table->cells[i] = table->places[i] ? "" : NULL;
    }
    char *cursor = table->split.data;
    for (size_t place = 1; place <= table->cell_count; place++) {
        const char *cell = take_cell(&cursor);
        if (place > table->width && *cell) {
            return px_bad_input(error,
                                "line %zu, column %zu: '%s' lies beyond the header's %zu "
                                "columns; remove separators from numbers, and quote a cell that "
                                "holds one",
                                table->line, place, px_excerpt(cell).text, table->width);
        }
        for (size_t i = 0; table->columns[i].name; i++) {
            table->cells[i] = table->places[i] == place ? cell : table->cells[i];
        }
    }
    return true;
}

bool px_table_next(px_table *table, px_error *error) {
    if (!table->delimiter && !find_header(table, error)) {
        return false;
    }
    while (read_line(table, error)) {
        if (table->text.ended) {
            return true;
        }
        if (is_blank(table->raw.data) || is_comment(table->raw.data)) {
            continue;
        }
        /* Joined files repeat their header, and a real one overrules one in a comment. */
        const char known[] = {table->delimiter, '\0'};
        near_miss ignored = {0};
        bool taken = false;
        if (!try_header(table, table->provisional ? delimiters : known, &taken, &ignored, error)) {
            return false;
        }
        table->provisional = false;
        if (!taken) {
            return split_cells(table, table->delimiter, true, error) && pick_cells(table, error);
        }
    }
    return false;
}

void px_table_free(px_table *table) {
    px_buffer_free(&table->raw);
    px_buffer_free(&table->split);
}
