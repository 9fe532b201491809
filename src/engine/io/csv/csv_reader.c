#include "io/csv/csv_reader.h"

#include <stdlib.h>
#include <string.h>

#include "io/number.h"

enum { MAX_TITLE_LINES = 1000, MAX_DOUBTS_SHOWN = 5 };

static bool is_filled(const char *cell) {
    return cell && *cell;
}

/* The row's text from its first cell on. */
static const char *row_start(const px_row *row) {
    return row->raw.data + strspn(row->raw.data, " \t\"");
}

/* Splits a row as the header says, and finds its wanted cells. */
static bool pick_cells(px_table *table, px_row *row, bool multiline, px_error *error) {
    px_row_layout layout = table->header.layout;
    layout.multiline = multiline;
    if (!px_row_split(row, layout, error)) {
        return false;
    }
    for (size_t i = 0; table->columns[i].name; i++) {
        table->cells[i] = table->header.places[i] ? "" : NULL;
    }
    const char *cell = row->cells.data;
    for (size_t place = 1; place <= row->cell_count; place++, cell = px_next_cell(cell)) {
        for (size_t i = 0; table->columns[i].name; i++) {
            table->cells[i] = table->header.places[i] == place ? cell : table->cells[i];
        }
    }
    return true;
}

/* Whether the picked cells fill the required columns, with numbers wherever numbers belong. */
static bool holds_request(const px_table *table) {
    bool any = false;
    for (size_t i = 0; table->columns[i].name; i++) {
        const bool numeric = is_filled(table->cells[i]) && !table->columns[i].text;
        if (numeric ? !px_is_number(table->cells[i], table->hex)
                    : table->columns[i].required && !is_filled(table->cells[i])) {
            return false;
        }
        any |= numeric;
    }
    return any;
}

static void report_doubt(px_table *table, const char *reading) {
    if (++table->doubts <= MAX_DOUBTS_SHOWN) {
        px_warn(&table->warnings, "line %zu: '%s' was read as %s", table->row.line,
                px_excerpt(table->row.raw.data).text, reading);
    }
}

/* ---- The header, and the titles above it ---- */

/* Takes the current row, whose cells are split, as the header. */
static bool adopt_header(px_table *table, const px_header *header, px_error *error) {
    if (header->repeated) {
        return px_bad_input(error,
                            "line %zu: the header has two columns named '%s'; rename or remove one",
                            table->row.line, header->repeated);
    }
    table->header = *header;
    table->provisional = *row_start(&table->row) == '#';
    table->names.length = 0;
    return px_string_add(&table->names, table->row.cells.data, table->row.cells.length, error);
}

/* A line above the header that is no comment. */
typedef struct {
    px_row row;
    px_header header; /* what it would mean as one */
} title;

static bool refuse_headless(const px_table *table, const title *titles, size_t count,
                            px_error *error) {
    char wanted[128] = "";
    for (const px_column *column = table->columns; column->name; column++) {
        const size_t length = strlen(wanted);
        if (column->required) {
            snprintf(wanted + length, sizeof wanted - length, length ? ",%s" : "%s", column->name);
        }
    }
    if (count == 0) {
        return px_bad_input(error, "there is no header and no row; start with the line %s", wanted);
    }
    const title *nearest = titles;
    for (size_t i = 1; i < count; i++) {
        nearest = titles[i].header.matched > nearest->header.matched ? &titles[i] : nearest;
    }
    const px_excerpt_text shown = px_excerpt(nearest->row.raw.data);
    if (nearest->header.matched) {
        return px_bad_input(error, "line %zu: the header '%s' has no column '%s'; it needs %s",
                            nearest->row.line, shown.text, nearest->header.missing, wanted);
    }
    return px_bad_input(
        error, "line %zu: '%s' is not a header, and none follows; put the line %s above the rows",
        nearest->row.line, shown.text, wanted);
}

/* Reads up to the header, and keeps the titles. */
static bool read_titles(px_table *table, title *titles, size_t *count, px_error *error) {
    px_row *row = &table->row;
    for (size_t bytes = 0; *count < MAX_TITLE_LINES && bytes < PX_MAX_TEXT_BYTES;) {
        px_header header;
        if (!px_row_read(row, (px_row_layout){0}, error) ||
            !px_header_match(&header, row, table->columns, PX_DELIMITERS, error)) {
            return false;
        }
        if (row->reader.ended) {
            break;
        }
        if (px_header_is_complete(&header)) {
            return adopt_header(table, &header, error);
        }
        if (*row_start(row) != '#') {
            titles[(*count)++] = (title){{.line = row->line, .raw = row->raw}, header};
            bytes += row->raw.length;
            row->raw = (px_string){0};
        }
    }
    return refuse_headless(table, titles, *count, error);
}

/* Sorting a sheet with its header moves requests up among the titles. */
static bool check_title(px_table *table, px_row *row, px_error *error) {
    return pick_cells(table, row, false, error) &&
           (!holds_request(table) ||
            px_bad_input(error,
                         "line %zu: '%s' is a request, but the header comes later, on line %zu; "
                         "move the header above it, or put # and a space before a title",
                         row->line, px_excerpt(row->raw.data).text, table->row.line));
}

static bool find_header(px_table *table, px_error *error) {
    title *titles = malloc(MAX_TITLE_LINES * sizeof *titles);
    size_t count = 0;
    bool ok = titles ? read_titles(table, titles, &count, error) : px_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        ok = ok && check_title(table, &titles[i].row, error);
        px_row_free(&titles[i].row);
    }
    free(titles);
    return ok;
}

/* ---- The lines below the header ---- */

/* What the current row would mean as a header. A real one overrules one in a comment. */
static bool match_again(px_header *header, px_table *table, px_error *error) {
    const char known[] = {table->header.layout.delimiter, '\0'};
    return px_header_match(header, &table->row, table->columns,
                           table->provisional ? PX_DELIMITERS : known, error);
}

/* A number, a name with digits such as P-256, or a spreadsheet's stand-in for either. */
static bool is_value(const px_table *table, const char *cell) {
    return *cell == '#' || px_is_number(cell, table->hex) ||
           (strpbrk(cell, PX_DECIMAL_DIGITS) && !strpbrk(cell, PX_WHITE_SPACE));
}

/* What spreadsheets of any language write for a lost value: #WERT!, #N/A, #NV, #DIV/0!, ####. */
static bool is_error_mark(const px_table *table, const char *cell) {
    return cell[0] == '#' && cell[1] &&
           !strpbrk(cell, "abcdefghijklmnopqrstuvwxyz" PX_WHITE_SPACE) &&
           !px_is_number(cell + 1, table->hex) &&
           (!strpbrk(cell, PX_DECIMAL_DIGITS) || strchr(cell, '!'));
}

/* What a line that starts with # is. */
typedef enum { COMMENT, DOUBTFUL_COMMENT, ROW_WITH_ID, ROW_WITH_ERROR } hash_line;

/* It is a row if it has values in the wanted columns, and its first cell is an id or an error mark.
 * A # always starts a comment before a space, or before the value of a wanted column. */
static hash_line classify_hash_line(const px_table *table) {
    const char *first = table->row.cells.data;
    const char delimiter = table->header.layout.delimiter;
    const char next = row_start(&table->row)[1];
    bool may_be_row = next != ' ' && (next != '\t' || delimiter == '\t');
    bool first_wanted = false;
    bool values = false; /* after the first cell */
    for (size_t i = 0; table->columns[i].name; i++) {
        const size_t place = table->header.places[i];
        first_wanted |= place == 1;
        values |= place > 1 && is_value(table, table->cells[i]);
        may_be_row &= !table->columns[i].required || place <= table->row.cell_count;
    }
    if (!first_wanted) {
        return !values ? COMMENT : may_be_row ? ROW_WITH_ID : DOUBTFUL_COMMENT;
    }
    /* A mark without these signs may be a banner, and spreadsheets do not separate by spaces. */
    const bool mark = is_error_mark(table, first);
    const bool sure_mark = mark && strpbrk(first, "!?/");
    if (may_be_row && (sure_mark || (mark && values && delimiter != ' '))) {
        return ROW_WITH_ERROR;
    }
    const bool lone_value =
        table->header.matched == 1 && (mark || is_value(table, first + strspn(first, "# ")));
    return values || sure_mark || lone_value ? DOUBTFUL_COMMENT : COMMENT;
}

static bool judge_hash_line(bool *data, px_table *table, px_error *error) {
    px_header header;
    if (!match_again(&header, table, error) || !pick_cells(table, &table->row, false, error)) {
        return false;
    }
    if (px_header_is_complete(&header) && !holds_request(table)) {
        if (memcmp(header.places, table->header.places, sizeof header.places) != 0) {
            report_doubt(table, "a comment, so the columns stay as they were");
        }
        return true;
    }
    const hash_line kind = classify_hash_line(table);
    if (kind == DOUBTFUL_COMMENT) {
        report_doubt(table, "a comment, and gives no result");
    } else if (kind == ROW_WITH_ID) {
        report_doubt(table, "a request; a comment needs a space after its #");
    }
    *data = kind == ROW_WITH_ID || kind == ROW_WITH_ERROR;
    return !*data || pick_cells(table, &table->row, true, error);
}

static bool all_cells_are_numbers(const px_table *table) {
    const char *cell = table->row.cells.data;
    for (size_t i = 0; i < table->row.cell_count; i++, cell = px_next_cell(cell)) {
        if (*cell && !px_is_number(cell, table->hex)) {
            return false;
        }
    }
    return true;
}

/* Joined files repeat their header. But with --hex, the names a and b are numbers too. */
static bool judge_plain_line(bool *data, px_table *table, px_error *error) {
    px_row *row = &table->row;
    if (!pick_cells(table, row, true, error)) {
        return false;
    }
    *data = holds_request(table);
    if (*data) {
        if (row->cells.length == table->names.length &&
            memcmp(row->cells.data, table->names.data, table->names.length) == 0 &&
            (*data = all_cells_are_numbers(table))) {
            report_doubt(table, "a request, though it equals the header");
        }
        return true;
    }
    px_header header;
    if (!match_again(&header, table, error)) {
        return false;
    }
    *data = !px_header_is_complete(&header);
    return *data ? pick_cells(table, row, true, error) : adopt_header(table, &header, error);
}

static bool check_width(const px_table *table, px_error *error) {
    const size_t width = table->header.layout.width;
    const char *cell = table->row.cells.data;
    for (size_t place = 1; place <= table->row.cell_count; place++, cell = px_next_cell(cell)) {
        if (place > width && *cell) {
            return px_bad_input(error,
                                "line %zu, column %zu: '%s' lies beyond the header's %zu columns; "
                                "remove separators from numbers, and quote a cell that holds one",
                                table->row.line, place, px_excerpt(cell).text, width);
        }
    }
    return true;
}

/* Spreadsheets save a sum as a row, and an empty cell of a lone column as an empty line. */
static void report_odd_request(px_table *table) {
    const char *first = table->row.cells.data;
    if (table->header.layout.width > table->header.matched &&
        (px_same_word(first, "total") || px_same_word(first, "sum"))) {
        report_doubt(table, "a request, though it may be a total");
    } else if (table->header.layout.width == 1 && table->row.after_gap) {
        report_doubt(table, "the next request; the empty line above it gives no result");
    }
}

bool px_table_next(px_table *table, px_error *error) {
    if (!table->header.matched && !find_header(table, error)) {
        return false;
    }
    for (bool data = false; !data;) {
        if (!px_row_read(&table->row, table->header.layout, error)) {
            return false;
        }
        if (table->row.reader.ended) {
            if (table->doubts > MAX_DOUBTS_SHOWN) {
                px_warn(&table->warnings,
                        "%zu more lines could be read in two ways, by the same rules",
                        table->doubts - MAX_DOUBTS_SHOWN);
            }
            return true;
        }
        if (!(*row_start(&table->row) == '#' ? judge_hash_line(&data, table, error)
                                             : judge_plain_line(&data, table, error))) {
            return false;
        }
    }
    table->provisional = false;
    report_odd_request(table);
    return check_width(table, error);
}

size_t px_table_ignored(const px_table *table, char *names, size_t size) {
    const size_t count = table->row.cell_count;
    const char *name = table->names.data;
    const char *cell = table->row.cells.data;
    size_t total = 0;
    *names = '\0';
    for (size_t place = 1; place <= count && place <= table->header.layout.width; place++) {
        bool wanted = false;
        for (size_t i = 0; table->columns[i].name; i++) {
            wanted |= table->header.places[i] == place;
        }
        if (!wanted && strpbrk(cell, PX_DECIMAL_DIGITS)) {
            const size_t length = strlen(names);
            snprintf(names + length, size - length, "%scolumn %zu (%s)", total ? " and " : "",
                     place, px_excerpt(name).text);
            total += strlen(cell);
        }
        name = px_next_cell(name);
        cell = px_next_cell(cell);
    }
    return total;
}

void px_table_free(px_table *table) {
    px_row_free(&table->row);
    px_string_free(&table->names);
}
