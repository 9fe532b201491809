#include "io/csv/csv_reader.h"

#include <stdlib.h>
#include <string.h>

#include "io/number.h"

enum { MAX_TITLE_LINES = 1000, MAX_LABEL_BYTES = 60 };

static bool is_filled(const char *cell) {
    return cell && *cell;
}

/* The row's text from its first cell on. */
static const char *row_start(const px_row *row) {
    return row->raw.data + strspn(row->raw.data, " \t\"");
}

/* Splits a row as the header says, and finds its wanted cells. */
static bool pick_cells(px_csv *csv, px_row *row, bool multiline, px_error *error) {
    px_row_layout layout = csv->header.layout;
    layout.multiline = multiline;
    if (!px_row_split(row, layout, error)) {
        return false;
    }
    for (size_t i = 0; csv->columns[i].name; i++) {
        csv->cells[i] = csv->header.places[i] ? "" : NULL;
    }
    const char *cell = row->cells.data;
    for (size_t place = 1; place <= row->cell_count; place++, cell = px_next_cell(cell)) {
        for (size_t i = 0; csv->columns[i].name; i++) {
            csv->cells[i] = csv->header.places[i] == place ? cell : csv->cells[i];
        }
    }
    return true;
}

/* Whether the picked cells fill the required columns, with numbers wherever numbers belong. */
static bool holds_request(const px_csv *csv) {
    bool any = false;
    for (size_t i = 0; csv->columns[i].name; i++) {
        const bool numeric = is_filled(csv->cells[i]) && !csv->columns[i].text;
        if (numeric ? !px_is_number(csv->cells[i], csv->hex)
                    : csv->columns[i].required && !is_filled(csv->cells[i])) {
            return false;
        }
        any |= numeric || (is_filled(csv->cells[i]) && strchr("(0123456789", *csv->cells[i]));
    }
    return any;
}

static bool refuse_line(const px_row *row, const char *problem, px_error *error) {
    return px_bad_input(error, "line %zu: '%s' %s", row->line, px_excerpt(row->raw.data).text,
                        problem);
}

static bool refuse_row(px_csv *csv, const char *problem, px_error *error) {
    csv->fault = PX_BAD_ROW;
    return refuse_line(&csv->row, problem, error);
}

bool px_csv_wants(const px_csv *csv, size_t place) {
    bool wanted = false;
    for (size_t i = 0; csv->columns[i].name; i++) {
        wanted |= csv->header.places[i] == place;
    }
    return wanted;
}

/* ---- The header, and the titles above it ---- */

/* Takes the current row, whose cells are split and which was read from `offset`, as the header. */
static bool adopt_header(px_csv *csv, const px_header *header, size_t offset, px_error *error) {
    const px_string *cells = &csv->row.cells;
    if (header->repeated) {
        return px_bad_input(error,
                            "line %zu: the header has two columns named '%s'; rename or remove one",
                            csv->row.line, header->repeated);
    }
    if (csv->row.line != csv->row.reader.line) {
        return refuse_line(&csv->row, "is a header of several lines; write it on one", error);
    }
    if (csv->header.layout.delimiter != header->layout.delimiter ||
        csv->names.length != cells->length ||
        memcmp(csv->names.data, cells->data, cells->length) != 0) {
        csv->header_offset = offset;
    }
    csv->header = *header;
    csv->provisional = *row_start(&csv->row) == '#';
    csv->names.length = 0;
    return px_string_add(&csv->names, cells->data, cells->length, error);
}

/* A line above the header that is no comment. */
typedef struct {
    size_t line;
    px_string raw;
    px_header header; /* what it would mean as one */
} title;

static bool refuse_headless(const px_csv *csv, const title *titles, size_t count, px_error *error) {
    char wanted[128] = "";
    for (const px_column *column = csv->columns; column->name; column++) {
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
    const px_excerpt_text shown = px_excerpt(nearest->raw.data);
    if (nearest->header.matched) {
        return px_bad_input(error, "line %zu: the header '%s' has no column '%s'; it needs %s",
                            nearest->line, shown.text, nearest->header.missing, wanted);
    }
    return px_bad_input(
        error, "line %zu: '%s' is not a header, and none follows; put the line %s above the rows",
        nearest->line, shown.text, wanted);
}

/* Reads up to the header, and keeps the titles. */
static bool read_titles(px_csv *csv, title *titles, size_t *count, px_error *error) {
    px_row *row = &csv->row;
    for (size_t bytes = 0; *count < MAX_TITLE_LINES && bytes < PX_MAX_TEXT_BYTES;) {
        px_header header;
        const size_t offset = row->reader.offset;
        if (!px_row_read(row, (px_row_layout){0}, error) ||
            !px_header_match(&header, row, csv->columns, PX_DELIMITERS, error)) {
            return false;
        }
        if (row->reader.ended) {
            break;
        }
        if (header.complete) {
            return adopt_header(csv, &header, offset, error);
        }
        if (*row_start(row) != '#') {
            titles[(*count)++] = (title){row->line, row->raw, header};
            bytes += row->raw.length;
            row->raw = (px_string){0};
        }
    }
    return refuse_headless(csv, titles, *count, error);
}

/* Sorting a sheet with its header moves requests up among the titles. */
static bool check_title(px_csv *csv, px_row *row, px_error *error) {
    return pick_cells(csv, row, false, error) &&
           (!holds_request(csv) ||
            px_bad_input(error,
                         "line %zu: '%s' is a request, but the header comes later, on line %zu; "
                         "move the header above it, or put # and a space before a title",
                         row->line, px_excerpt(row->raw.data).text, csv->row.line));
}

static bool find_header(px_csv *csv, px_error *error) {
    title *titles = malloc(MAX_TITLE_LINES * sizeof *titles);
    size_t count = 0;
    bool ok = titles ? read_titles(csv, titles, &count, error) : px_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        px_row row = {.line = titles[i].line, .raw = titles[i].raw};
        ok = ok && check_title(csv, &row, error);
        px_row_free(&row);
    }
    free(titles);
    return ok;
}

/* ---- The lines below the header ---- */

/* What the current row would mean as a header. A real one overrules one in a comment. */
static bool match_again(px_header *header, px_csv *csv, px_error *error) {
    const char known[] = {csv->header.layout.delimiter, '\0'};
    return px_header_match(header, &csv->row, csv->columns,
                           csv->provisional ? PX_DELIMITERS : known, error);
}

/* Whether a line that starts with # has something in a wanted column that a row could have there.
 * In the first cell that is a spreadsheet's error value: #N/A, #WERT!, or in a lone column ####. */
static bool could_be_row(const px_csv *csv) {
    bool could = false;
    for (size_t i = 0; csv->columns[i].name; i++) {
        const char *cell = csv->cells[i];
        if (csv->header.places[i] == 1) {
            const bool mark = !strpbrk(cell, "abcdefghijklmnopqrstuvwxyz ");
            could |= csv->header.matched == 1 ? mark || px_is_number(cell + 1, csv->hex)
                                              : mark && strpbrk(cell, "!?/");
        } else if (is_filled(cell)) {
            could |= csv->columns[i].text || *cell == '#' || strpbrk(cell, PX_DECIMAL_DIGITS) ||
                     px_is_number(cell, csv->hex);
        }
    }
    return could;
}

/* A line that starts with # is a comment. But unless a space follows, it must not look like a row.
 * And since a header may stand in a comment, it must not name the columns in another order. */
static bool check_comment(px_csv *csv, px_error *error) {
    px_header header;
    if (!match_again(&header, csv, error) || !pick_cells(csv, &csv->row, false, error)) {
        return false;
    }
    if (header.complete && !holds_request(csv)) {
        return memcmp(header.places, csv->header.places, sizeof header.places) == 0 ||
               refuse_line(&csv->row,
                           "may be a comment, or a header with other columns than the one above; "
                           "remove the line, or the # of a header",
                           error);
    }
    return row_start(&csv->row)[1] == ' ' || !could_be_row(csv) ||
           refuse_row(csv,
                      "may be a comment, a row, or what a spreadsheet shows for a lost value; "
                      "write a space after the # of a comment, and start a row without #",
                      error);
}

/* Whether each of the row's cells is one of the header's. */
static bool has_only_names(const px_csv *csv) {
    const char *cell = csv->row.cells.data;
    bool found = true;
    for (size_t i = 0; found && i < csv->row.cell_count; i++, cell = px_next_cell(cell)) {
        const char *name = csv->names.data;
        found = !*cell;
        for (size_t j = 0; j < csv->header.layout.width; j++, name = px_next_cell(name)) {
            found |= px_same_word(cell, name + strspn(name, "# "));
        }
    }
    return found;
}

/* Joined files repeat their header. But with --hex, the names a and b are numbers too. */
static bool judge_plain_line(bool *data, px_csv *csv, size_t offset, px_error *error) {
    if (!pick_cells(csv, &csv->row, true, error)) {
        return false;
    }
    const bool request = holds_request(csv);
    if (request && !(csv->hex && has_only_names(csv))) {
        return *data = true;
    }
    px_header header;
    if (!match_again(&header, csv, error)) {
        return false;
    }
    if (!header.complete) {
        return *data = pick_cells(csv, &csv->row, true, error);
    }
    return request && header.matched == header.layout.width
               ? refuse_line(&csv->row,
                             "may be a request or a header; write 0x before a request's numbers, "
                             "or remove the line",
                             error)
               : adopt_header(csv, &header, offset, error);
}

/* Counts a label's words, and tells whether one of them is what spreadsheets call a total. */
static bool names_total(const char *label, size_t *words) {
    static const char *const totals[] = {"total",  "totals", "subtotal", "grandtotal",     "sum",
                                         "totale", "totaal", "summe",    "gesamt",         "somme",
                                         "suma",   "summa",  "ergebnis", "gesamtergebnis", NULL};
    char copy[MAX_LABEL_BYTES + 1];
    char *rest = strlen(label) < sizeof copy ? memcpy(copy, label, strlen(label) + 1) : NULL;
    bool total = false;
    for (const char *word; (word = strsep(&rest, " _-:.()*"));) {
        *words += *word != '\0';
        total |= px_find_word(word, totals) >= 0;
    }
    return total;
}

/* The cells that are not wanted. A bare "Total" is refused in any row, and a label that holds such
 * a word among others in the last row. */
static bool check_other_cells(px_csv *csv, px_error *error) {
    const px_row *row = &csv->row;
    const size_t width = csv->header.layout.width;
    const char *cell = row->cells.data;
    csv->if_last.status = PX_OK;
    csv->fault = PX_BAD_ROW;
    if (row->cell_count == 1 && strcmp(cell, "```") == 0) {
        return refuse_line(row, "is a Markdown fence; remove the line", error);
    }
    for (size_t place = 1; place <= row->cell_count; place++, cell = px_next_cell(cell)) {
        size_t words = 0;
        if (place > width && *cell) {
            return px_bad_input(error,
                                "line %zu, column %zu: '%s' lies beyond the header's %zu columns; "
                                "remove separators from numbers, and quote a cell that holds one",
                                row->line, place, px_excerpt(cell).text, width);
        }
        if (!px_csv_wants(csv, place) && names_total(cell, &words)) {
            refuse_line(row,
                        "is labelled as a total; remove the row, or change the label if it is a "
                        "request",
                        words == 1 ? error : &csv->if_last);
            if (words == 1) {
                return false;
            }
        }
    }
    /* Where the last column is wanted, an empty cell there is refused later. */
    return csv->header.layout.delimiter != ' ' || row->cell_count >= width ||
           px_csv_wants(csv, width) ||
           refuse_line(row,
                       "lacks a cell, and spaces do not show which; fill every cell, or separate "
                       "the cells by commas",
                       error);
}

/* Whether the row is sure to be one line and no header, which would have this letter of a name. */
static bool is_simple(const px_csv *csv) {
    const px_string *raw = &csv->row.raw;
    char letter = '\0';
    for (const px_column *column = csv->columns; column->name && !letter; column++) {
        const char *name = column->required ? column->name : "";
        while (*name == 'x' || (*name >= 'a' && *name <= 'f')) { /* as in any number */
            name++;
        }
        letter = *name;
    }
    return letter && !csv->provisional && raw->data[raw->length - 1] != '\\' &&
           !memchr(raw->data, '"', raw->length) && !memchr(raw->data, letter, raw->length) &&
           !memchr(raw->data, letter ^ ('a' - 'A'), raw->length);
}

/* Reads the first header, or else the next row of any kind. */
static bool step(bool *data, px_csv *csv, bool skims, px_error *error) {
    px_row *row = &csv->row;
    const size_t offset = row->reader.offset;
    csv->fault = PX_BAD_FILE;
    csv->digest += csv->latest;
    csv->latest = 0;
    bool ok = true;
    if (!csv->header.matched) {
        ok = find_header(csv, error);
    } else if ((ok = px_row_read(row, csv->header.layout, error)) && !row->reader.ended &&
               !(skims && is_simple(csv))) {
        ok = *row_start(row) == '#' ? check_comment(csv, error)
                                    : judge_plain_line(data, csv, offset, error);
    }
    csv->provisional &= !*data;
    if (csv->key && row->raw.length && !row->reader.ended) {
        csv->latest = px_digest(row->raw.data, row->raw.length, csv->key + row->reader.offset);
    }
    return ok;
}

bool px_csv_next(px_csv *csv, px_error *error) {
    bool ok = true, data = false;
    while (ok && !data && !csv->row.reader.ended) {
        ok = step(&data, csv, false, error);
    }
    if (ok && !data && csv->if_last.status) {
        csv->fault = PX_BAD_EARLIER_ROW;
        ok = px_bad_input(error, "%s", csv->if_last.message);
    }
    ok = ok && (!data || check_other_cells(csv, error));
    csv->if_last.status = ok ? csv->if_last.status : PX_OK;
    return ok;
}

bool px_csv_skim(px_csv *csv, px_error *error) {
    return step(&(bool){false}, csv, true, error) || csv->fault == PX_BAD_ROW;
}

px_csv_mark px_csv_tell(const px_csv *csv) {
    return (px_csv_mark){csv->row.reader.offset, csv->row.reader.line, csv->header_offset,
                         csv->header.layout.delimiter, csv->provisional};
}

static bool restore_header(px_csv *csv, px_csv_mark mark, px_error *error) {
    px_header header;
    return px_line_seek(&csv->row.reader, mark.header_offset, 0, error) &&
           px_row_read(&csv->row, (px_row_layout){0}, error) &&
           px_header_match(&header, &csv->row, csv->columns, (char[]){mark.delimiter, 0}, error) &&
           (header.complete || px_bad_input(error, "it changed while it was read; run again")) &&
           adopt_header(csv, &header, mark.header_offset, error);
}

bool px_csv_seek(px_csv *csv, px_csv_mark mark, uint64_t digest, px_error *error) {
    csv->fault = PX_BAD_FILE;
    if (mark.header_offset != csv->header_offset ||
        mark.delimiter != csv->header.layout.delimiter) {
        csv->header = (px_header){0};
        csv->header_offset = 0;
        if (mark.delimiter && !restore_header(csv, mark, error)) {
            return false;
        }
    }
    csv->provisional = mark.provisional;
    csv->if_last.status = PX_OK;
    csv->digest = digest;
    csv->latest = 0;
    return px_line_seek(&csv->row.reader, mark.offset, mark.line, error);
}

void px_csv_free(px_csv *csv) {
    px_row_free(&csv->row);
    px_string_free(&csv->names);
}
