#include "io/csv/requests.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "io/number.h"
#include "io/point.h"

enum { BASE, K, MODULUS };
enum { CURVE, SCALAR, X, Y, POINT };

struct px_held_domain {
    px_held_domain *next;
    px_domain domain;
    char typed[]; /* a curve's name or path as it was written */
};

/* One request's texts by column, NULL where absent, and the column to blame for a failure. */
typedef struct {
    const char *texts[PX_MAX_COLUMNS];
    int column;
} row;

px_request_columns px_columns_of(const px_workload *workload) {
    const px_workload *spec = workload;
    const px_operand *operands = spec->operands;
    if (spec->on_curves) {
        return (px_request_columns){{{operands[0].name, .required = true, .text = true},
                                     {operands[1].name, .required = true, .scalar = true},
                                     {.name = "x", .text = true},
                                     {.name = "y"},
                                     {operands[2].name, .text = true}}};
    }
    return (px_request_columns){{{operands[0].name, .required = true},
                                 {operands[1].name, .required = true, .scalar = !spec->no_exponent},
                                 {operands[2].name, .required = true}}};
}

static px_held_domain *hold_domain(px_requests *requests, const char *typed) {
    const size_t size = strlen(typed) + 1;
    px_held_domain *held = malloc(sizeof *held + size);
    if (held) {
        px_domain_init(&held->domain);
        memcpy(held->typed, typed, size);
        held->next = requests->domains;
        requests->domains = held;
    }
    return held;
}

static void drop_latest_domain(px_requests *requests) {
    px_held_domain *held = requests->domains;
    requests->domains = held->next;
    px_domain_clear(&held->domain);
    free(held);
}

static bool filled(const row *r, int column) {
    return r->texts[column] && *r->texts[column];
}

static bool read_number(mpz_t number, const px_requests *requests, row *r, int column,
                        px_error *error) {
    r->column = column;
    const bool scalar = px_columns_of(requests->workload).list[column].scalar;
    return px_number_parse_within(number, filled(r, column) ? r->texts[column] : "",
                                  requests->notation.hex, scalar ? PX_MAX_SCALAR_BITS : PX_MAX_BITS,
                                  error);
}

static bool read_residues(px_request *request, px_requests *requests, row *r, px_error *error) {
    px_held_domain *held = hold_domain(requests, "");
    if (!held) {
        return px_no_memory(error);
    }
    if (!read_number(request->base.x, requests, r, BASE, error) ||
        !read_number(request->k, requests, r, K, error) ||
        !read_number(held->domain.modulus, requests, r, MODULUS, error)) {
        return false;
    }
    if (held->next && px_domain_compare(&held->domain, &held->next->domain) == 0) {
        drop_latest_domain(requests);
    }
    request->domain = &requests->domains->domain;
    r->column = mpz_sgn(request->domain->modulus) > 0 ? K : MODULUS;
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Each spelling is looked up once. */
static const px_domain *find_curve(px_requests *requests, const char *typed, px_error *error) {
    const px_domain *own = requests->own_curve;
    if (own && (!*typed || px_same_word(typed, own->name))) {
        return own;
    }
    char *const *known = tfind(typed, &requests->curves_by_name, compare_names);
    if (known) {
        return &((px_held_domain *)(*known - offsetof(px_held_domain, typed)))->domain;
    }
    px_held_domain *held = hold_domain(requests, typed);
    if (!held || !tsearch(held->typed, &requests->curves_by_name, compare_names)) {
        (void)px_no_memory(error);
        return NULL;
    }
    return px_curve_find(&held->domain, typed, &requests->notation, error) ? &held->domain : NULL;
}

static bool has_point_column(const char *const *texts) {
    return texts[POINT] || texts[X] || texts[Y];
}

static bool read_point(px_request *request, const px_requests *requests, row *r, px_error *error) {
    px_value *point = &request->base;
    const bool coordinates = filled(r, X) || filled(r, Y);
    r->column = r->texts[X] && !filled(r, POINT) ? X : POINT;
    if (filled(r, POINT)) {
        return coordinates
                   ? px_bad_input(error, "x and y give the point already; keep one of the two")
                   : px_point_parse(point, request->domain, r->texts[POINT], requests->notation.hex,
                                    error);
    }
    if (!coordinates) {
        return has_point_column(r->texts)
                   ? px_bad_input(error, "the point is empty; write it, or generator or infinity")
                   : px_curve_generator(point, request->domain, error);
    }
    if (filled(r, X) && px_names_point(r->texts[X]) &&
        (!filled(r, Y) || px_names_point(r->texts[Y]))) {
        return (!filled(r, Y) ||
                px_same_word(r->texts[X], "generator") == px_same_word(r->texts[Y], "generator") ||
                px_bad_input(error, "x and y name two points; leave y empty")) &&
               px_point_parse(point, request->domain, r->texts[X], false, error);
    }
    if (!read_number(point->x, requests, r, X, error) ||
        !read_number(point->y, requests, r, Y, error)) {
        return false;
    }
    r->column = X;
    return true;
}

static bool read_multiple(px_request *request, px_requests *requests, row *r, px_error *error) {
    r->column = CURVE;
    request->domain = find_curve(requests, r->texts[CURVE] ? r->texts[CURVE] : "", error);
    return request->domain && read_number(request->k, requests, r, SCALAR, error) &&
           read_point(request, requests, r, error);
}

static bool check_domain(const px_requests *requests, const px_domain *domain, row *r,
                         px_error *error) {
    const px_domain *first = requests->items->domain;
    if (!requests->one_domain || domain == first || px_domain_compare(domain, first) == 0) {
        return true;
    }
    const bool curves = domain->kind != PX_RESIDUES;
    r->column = curves ? (int)CURVE : (int)MODULUS;
    return px_bad_input(error, "the %s differs from the first row's, and the terms of %s share one",
                        curves ? "curve" : "modulus", curves ? "a --sum" : "a --product");
}

static bool add_request(px_requests *requests, row *r, px_error *error) {
    if (requests->count == requests->capacity) {
        const size_t capacity = 2 * requests->capacity + 1;
        px_request *grown = realloc(requests->items, capacity * sizeof *grown);
        if (!grown) {
            return px_no_memory(error);
        }
        requests->items = grown;
        requests->capacity = capacity;
    }
    px_request *request = &requests->items[requests->count++];
    px_request_init(request, NULL);
    return (requests->workload->on_curves ? read_multiple(request, requests, r, error)
                                          : read_residues(request, requests, r, error)) &&
           check_domain(requests, request->domain, r, error) &&
           requests->workload->check(request, error);
}

static bool given_outside(const px_requests *requests, int column) {
    return requests->flags[column] || (column == CURVE && requests->own_curve);
}

bool px_requests_from_flags(px_requests *requests, px_error *error) {
    const px_request_columns wanted = px_columns_of(requests->workload);
    const px_column *columns = wanted.list;
    row r = {0};
    for (int i = 0; columns[i].name; i++) {
        r.texts[i] = requests->flags[i];
        if (columns[i].required && !given_outside(requests, i)) {
            return px_bad_input(error, "--%s is missing; give it, or a file with --input",
                                columns[i].name);
        }
    }
    if (!add_request(requests, &r, error)) {
        px_error_prefix(error, "--%s", columns[r.column].name);
        return false;
    }
    return true;
}

static bool add_row(px_requests *requests, const px_csv *csv, px_error *error) {
    row r = {0};
    for (int i = 0; csv->columns[i].name; i++) {
        r.texts[i] = requests->flags[i] ? requests->flags[i] : csv->cells[i];
        if (requests->flags[i] && csv->cells[i]) {
            return px_bad_input(error, "column %zu and --%s both give the %s; keep one of the two",
                                csv->header.places[i], csv->columns[i].name, csv->columns[i].name);
        }
    }
    if (add_request(requests, &r, error)) {
        return true;
    }
    const char *name = csv->columns[r.column].name;
    if (csv->header.places[r.column]) {
        px_error_prefix(error, "line %zu, column %zu (%s)", csv->row.line,
                        csv->header.places[r.column], name);
    } else {
        px_error_prefix(error, "line %zu, %s%s", csv->row.line,
                        requests->flags[r.column] ? "--" : "no column ", name);
    }
    return false;
}

/* Such as px and py, or X1 and Y1. */
static bool are_coordinate_names(const char *x, const char *y) {
    while (*x && *x == *y) {
        x++;
        y++;
    }
    return (*x | 0x20) == 'x' && (*y | 0x20) == 'y' && strcmp(x + 1, y + 1) == 0;
}

/* Whether the cell, alone or with the next one, is a point of the curve, or has an unbroken run as
 * long as a coordinate in base64, the shortest form that keys come in. */
static bool could_hold_point(const char *cell, const char *next, const px_domain *curve, bool hex) {
    static const char symbols[] = PX_HEX_DIGITS "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ+/:";
    for (const char *run = cell; *run; run += PX_MAX(strspn(run, symbols), 1)) {
        if (strspn(run, symbols) >= PX_MAX(px_domain_bits(curve) / 6, 20)) {
            return true;
        }
    }
    char pair[256];
    px_value point;
    px_error ignored = {0};
    px_value_init(&point);
    snprintf(pair, sizeof pair, "%s,%s", cell, next);
    const bool could = (strlen(cell) > 2 && px_point_parse(&point, curve, cell, hex, &ignored)) ||
                       (*next && px_point_parse(&point, curve, pair, hex, &ignored));
    px_value_clear(&point);
    return could;
}

/* A file without a point's column means the generator, unless another column may be the point. */
static bool check_unused_columns(const px_requests *requests, const px_csv *csv, px_error *error) {
    if (!requests->workload->on_curves || requests->flags[POINT] || has_point_column(csv->cells)) {
        return true;
    }
    const px_domain *curve = requests->items[requests->count - 1].domain;
    const size_t count = PX_MIN(csv->row.cell_count, csv->header.layout.width);
    const char *name = csv->names.data;
    const char *cell = csv->row.cells.data;
    for (size_t place = 1; place <= count; place++) {
        const bool paired = place < count && !px_csv_wants(csv, place + 1);
        const char *next = paired ? px_next_cell(cell) : "";
        const char *next_name = paired ? px_next_cell(name) : "";
        const bool coordinates = are_coordinate_names(name, next_name);
        if (!px_csv_wants(csv, place) &&
            (coordinates || could_hold_point(cell, next, curve, csv->hex))) {
            return px_bad_input(error,
                                "line %zu: no column gives the point, but column %zu (%s%s%s) "
                                "could hold one; name a point's columns x and y, or point, or "
                                "pass --point generator",
                                csv->row.line, place, px_excerpt(name).text,
                                coordinates ? ", with " : "",
                                coordinates ? px_excerpt(next_name).text : "");
        }
        name = px_next_cell(name);
        cell = px_next_cell(cell);
    }
    return true;
}

bool px_requests_read(px_requests *requests, FILE *stream, px_error *error) {
    px_column columns[PX_MAX_COLUMNS + 1];
    const px_request_columns wanted = px_columns_of(requests->workload);
    memcpy(columns, wanted.list, sizeof columns);
    for (int i = 0; columns[i].name; i++) {
        columns[i].required &= !given_outside(requests, i);
    }
    px_csv csv = {.row.reader.stream = stream, .columns = columns, .hex = requests->notation.hex};
    bool ok = px_csv_next(&csv, error);
    while (ok && !csv.row.reader.ended) {
        ok = add_row(requests, &csv, error) && check_unused_columns(requests, &csv, error) &&
             px_csv_next(&csv, error);
    }
    px_csv_free(&csv);
    return ok;
}

void px_requests_free(px_requests *requests) {
    for (size_t i = 0; i < requests->count; i++) {
        px_request_clear(&requests->items[i]);
    }
    free(requests->items);
    while (requests->domains) {
        tdelete(requests->domains->typed, &requests->curves_by_name, compare_names);
        drop_latest_domain(requests);
    }
}
