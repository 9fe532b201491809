#include "io/csv/requests.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "arith/lanes/equation.h"
#include "io/curve/point.h"
#include "io/number.h"

enum { BASE, K, MODULUS };
enum { CURVE, SCALAR, X, Y, POINT };

struct px_held_domain {
    px_held_domain *next;
    px_domain domain;
    char typed[]; /* a curve's name or path as it was written */
};

px_requests px_requests_of(const px_workload *workload) {
    const px_operand *operands = workload->operands;
    if (workload->on_curves) {
        return (px_requests){workload,
                             .columns = {{operands[0].name, .required = true, .text = true},
                                         {operands[1].name, .required = true, .scalar = true},
                                         {.name = "x", .text = true},
                                         {.name = "y"},
                                         {operands[2].name, .text = true}}};
    }
    return (px_requests){workload, .columns = {{operands[0].name, .required = true},
                                               {operands[1].name, .required = true,
                                                .scalar = !workload->no_exponent},
                                               {operands[2].name, .required = true}}};
}

/* Moves a domain from the head of one list to that of another. */
static px_held_domain *move_domain(px_held_domain **to, px_held_domain **from) {
    px_held_domain *held = *from;
    *from = held->next;
    held->next = *to;
    return *to = held;
}

static px_held_domain *hold_domain(px_requests *r, const char *typed) {
    const size_t size = strlen(typed) + 1;
    px_held_domain *held = malloc(sizeof *held + size);
    if (held) {
        px_domain_init(&held->domain);
        memcpy(held->typed, typed, size);
        held->next = r->domains;
        r->domains = held;
    }
    return held;
}

static void drop_domain(px_held_domain **list) {
    px_held_domain *held = *list;
    *list = held->next;
    px_domain_clear(&held->domain);
    free(held);
}

static bool filled(const px_requests *r, int column) {
    return r->texts[column] && *r->texts[column];
}

static bool read_number(mpz_t number, px_requests *r, int column, px_error *error) {
    r->column = column;
    const bool scalar = r->columns[column].scalar;
    return px_number_parse_within(number, filled(r, column) ? r->texts[column] : "",
                                  r->notation.hex, scalar ? PX_MAX_SCALAR_BITS : PX_MAX_BITS,
                                  error);
}

/* A modulus that is written as the one before it is not read again. */
static bool read_modulus(px_requests *r, px_error *error) {
    const char *text = filled(r, MODULUS) ? r->texts[MODULUS] : "";
    if (r->modulus_text.length && strcmp(text, r->modulus_text.data) == 0) {
        return true;
    }
    r->modulus_text.length = 0;
    px_held_domain *held = r->spares ? move_domain(&r->domains, &r->spares) : hold_domain(r, "");
    if (!held) {
        return px_no_memory(error);
    }
    if (!read_number(held->domain.modulus, r, MODULUS, error)) {
        return false;
    }
    if (held->next && px_domain_compare(&held->domain, &held->next->domain) == 0) {
        move_domain(&r->spares, &r->domains);
    }
    return px_string_add(&r->modulus_text, text, strlen(text), error);
}

static bool read_residues(px_request *request, px_requests *r, px_error *error) {
    if (!read_number(request->base.x, r, BASE, error) || !read_number(request->k, r, K, error) ||
        !read_modulus(r, error)) {
        return false;
    }
    request->domain = &r->domains->domain;
    r->column = mpz_sgn(request->domain->modulus) > 0 ? K : MODULUS;
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Each spelling is looked up once. */
static const px_domain *find_curve(px_requests *r, const char *typed, px_error *error) {
    const px_domain *own = r->own_curve;
    if (own && (!*typed || px_same_word(typed, own->name))) {
        return own;
    }
    char *const *known = tfind(typed, &r->curves_by_name, compare_names);
    if (known) {
        return &((px_held_domain *)(*known - offsetof(px_held_domain, typed)))->domain;
    }
    px_held_domain *held = hold_domain(r, typed);
    if (!held || !tsearch(held->typed, &r->curves_by_name, compare_names)) {
        (void)px_no_memory(error);
        return NULL;
    }
    const bool found = px_curve_find(&held->domain, typed, &r->notation, error) &&
                       px_curve_restrict(&held->domain, r->notation.subgroup, error);
    if (!found) {
        tdelete(held->typed, &r->curves_by_name, compare_names);
        drop_domain(&r->domains);
    }
    return found ? &held->domain : NULL;
}

static bool has_point_column(const char *const *texts) {
    return texts[POINT] || texts[X] || texts[Y];
}

static bool read_point(px_request *request, px_requests *r, px_error *error) {
    px_value *point = &request->base;
    const bool coordinates = filled(r, X) || filled(r, Y);
    px_y_rule *rule = &r->rules[r->waiting];
    *rule = PX_Y_CHECKED;
    r->column = r->texts[X] && !filled(r, POINT) ? X : POINT;
    if (filled(r, POINT) && coordinates) {
        return px_bad_input(error, "x and y give the point already; keep one of the two");
    }
    if (r->flags[POINT] && request > r->items && request[-1].domain == request->domain) {
        px_value_set(point, &request[-1].base);
        return true;
    }
    if (filled(r, POINT)) {
        return px_point_read(point, rule, request->domain, r->texts[POINT], r->notation.hex,
                             error) &&
               (!r->flags[POINT] || px_point_finish(point, rule, request->domain, error));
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
    if (!read_number(point->x, r, X, error) || !read_number(point->y, r, Y, error)) {
        return false;
    }
    r->column = X;
    *rule = px_point_from_coordinates(point, request->domain);
    return true;
}

static bool read_multiple(px_request *request, px_requests *r, px_error *error) {
    r->column = CURVE;
    request->domain = find_curve(r, r->texts[CURVE] ? r->texts[CURVE] : "", error);
    return request->domain && px_format_check(r->format, request->domain, error) &&
           read_number(request->k, r, SCALAR, error) && read_point(request, r, error);
}

static bool check_domain(px_requests *r, const px_domain *domain, px_error *error) {
    if (!r->one_domain || !r->has_first || domain == r->agreed ||
        px_domain_compare(domain, &r->first) == 0) {
        r->agreed = domain;
        return true;
    }
    const bool curves = domain->kind != PX_RESIDUES;
    r->column = curves ? (int)CURVE : (int)MODULUS;
    return px_bad_input(error, "the %s differs from the first row's, and the terms of %s share one",
                        curves ? "curve" : "modulus", curves ? "a --sum" : "a --product");
}

static bool blame(const px_requests *r, px_origin origin, px_error *error) {
    const char *name = r->columns[origin.column].name;
    return !origin.line ? px_blame(error, "--%s", name)
           : origin.place
               ? px_blame(error, "line %zu, column %zu (%s)", origin.line, origin.place, name)
               : px_blame(error, "line %zu, %s%s", origin.line,
                          r->flags[origin.column] ? "--" : "no column ", name);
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
    static const char symbols[] = PX_ALPHANUMERICS "+/:";
    for (const char *run = cell; *run; run += PX_MAX(strspn(run, symbols), 1)) {
        if (strspn(run, symbols) >= PX_MAX(px_domain_bits(curve) / 6, 20)) {
            return true;
        }
    }
    char pair[256];
    px_error ignored = {0};
    PX_VALUE(point);
    snprintf(pair, sizeof pair, "%s,%s", cell, next);
    return (strlen(cell) > 2 && px_point_parse(&point, curve, cell, hex, &ignored)) ||
           (*next && px_point_parse(&point, curve, pair, hex, &ignored));
}

/* A file without a point's column means the generator, unless another column may be the point. */
static bool check_unused_columns(const px_requests *r, const px_csv *csv, const px_domain *curve,
                                 px_error *error) {
    if (!r->workload->on_curves || r->flags[POINT] || has_point_column(csv->cells)) {
        return true;
    }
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

bool px_requests_finish(px_requests *r, px_error *error) {
    const size_t first = r->count - r->waiting;
    if (r->finished == 0 && r->waiting > 0) {
        px_lanes_finish_points(r->items + first, r->rules, r->waiting);
    }
    while (r->finished < r->waiting) {
        const size_t i = r->finished++;
        px_request *request = &r->items[first + i];
        if (!px_point_finish(&request->base, &r->rules[i], request->domain, error)) {
            request->base.infinity = true;
            px_blame_member(error, NULL, first + i);
            return blame(r, r->origins[i], error);
        }
    }
    r->waiting = r->finished = 0;
    return true;
}

/* From the texts, of a row or, if `csv` is NULL, of the flags. A point then waits. */
static bool add_request(px_requests *r, const px_csv *csv, px_error *error) {
    if (!px_make_room(&r->items, &r->capacity, r->count + 1, sizeof *r->items, error)) {
        return false;
    }
    px_request *request = &r->items[r->count];
    if (r->count == r->initialised) {
        px_request_init(&r->items[r->initialised++], NULL);
    }
    request->base.infinity = false;
    const bool on_curves = r->workload->on_curves;
    const bool read =
        on_curves ? read_multiple(request, r, error) : read_residues(request, r, error);
    const bool ok = read && check_domain(r, request->domain, error) &&
                    (on_curves || r->workload->check(request, error));
    const px_origin origin = {csv ? csv->row.line : 0, csv ? csv->header.places[r->column] : 0,
                              r->column};
    if (!ok) { /* a sound exponent may still be one that this row's base cannot take */
        r->fatal =
            error->status != PX_BAD_INPUT || (r->flags[r->column] && !(read && r->column == K));
        return blame(r, origin, error);
    }
    if (csv && !check_unused_columns(r, csv, request->domain, error)) {
        return false;
    }
    if (!r->has_first) {
        px_domain_init(&r->first);
        px_domain_set(&r->first, request->domain);
        r->has_first = true;
    }
    r->count++;
    r->origins[r->waiting] = origin;
    r->waiting += on_curves;
    return true;
}

bool px_requests_add_flags(px_requests *r, px_error *error) {
    for (int i = 0; r->columns[i].name; i++) {
        r->texts[i] = r->flags[i];
        if (r->columns[i].required && !r->flags[i]) {
            return px_bad_input(error, "--%s is missing; give it, or a file with --input",
                                r->columns[i].name);
        }
    }
    return add_request(r, NULL, error) && px_requests_finish(r, error);
}

bool px_requests_add_row(px_requests *r, const px_csv *csv, px_error *error) {
    const size_t *places = csv->header.places;
    r->fatal = true;
    for (int i = 0; r->columns[i].name; i++) {
        r->texts[i] = r->flags[i] ? r->flags[i] : csv->cells[i];
        if (r->flags[i] && csv->cells[i]) {
            return px_bad_input(error, "column %zu and --%s both give the %s; keep one of the two",
                                places[i], r->columns[i].name, r->columns[i].name);
        }
    }
    return add_request(r, csv, error);
}

static bool read_own_curve(px_requests *r, const char *path, px_error *error) {
    if (r->flags[CURVE]) {
        return px_bad_input(error, "--curve and --curve-file both give the curve; keep one");
    }
    if (!hold_domain(r, "")) {
        return px_no_memory(error);
    }
    r->own_curve = &r->domains->domain;
    r->columns[CURVE].required = false;
    return px_curve_load(&r->domains->domain, path, r->notation.hex, error) &&
           px_curve_restrict(&r->domains->domain, r->notation.subgroup, error);
}

/* A file without rows has only the flags to give it a domain, and any other serves as well. */
bool px_requests_add_neutral(px_requests *r, px_error *error) {
    if (r->workload->on_curves) {
        r->flags[CURVE] = r->columns[CURVE].required ? "secp256r1" : r->flags[CURVE];
        r->flags[SCALAR] = "0";
        r->flags[POINT] = "infinity";
    } else {
        r->flags[BASE] = "1";
        r->flags[K] = "0";
        r->flags[MODULUS] = r->flags[MODULUS] ? r->flags[MODULUS] : "2";
    }
    return px_requests_add_flags(r, error);
}

bool px_requests_open(px_requests *r, const px_args *args, px_error *error) {
    for (int i = 0; r->columns[i].name; i++) {
        r->flags[i] = px_arg(args, r->columns[i].name);
        r->columns[i].required &= !r->flags[i];
    }
    if (px_arg(args, "input") && !r->workload->on_curves && r->flags[BASE] && r->flags[K] &&
        r->flags[MODULUS]) {
        return px_bad_input(error, "--input and the other flags both give the whole request; keep "
                                   "one of the two");
    }
    const char *curve = px_arg(args, "curve-file");
    return !curve || read_own_curve(r, curve, error);
}

/* Curves stay, and so does the latest modulus. */
void px_requests_clear(px_requests *r, bool reuse) {
    r->count = r->waiting = r->finished = 0;
    r->agreed = NULL;
    while (!reuse && r->initialised > 0) {
        px_request_clear(&r->items[--r->initialised]);
    }
    while (!r->workload->on_curves && r->domains && r->domains->next) {
        move_domain(&r->spares, &r->domains->next);
    }
    while (!reuse && r->spares) {
        drop_domain(&r->spares);
    }
}

void px_requests_free(px_requests *r) {
    px_requests_clear(r, false);
    free(r->items);
    px_string_free(&r->modulus_text);
    if (r->has_first) {
        px_domain_clear(&r->first);
    }
    while (r->domains) {
        tdelete(r->domains->typed, &r->curves_by_name, compare_names);
        drop_domain(&r->domains);
    }
}
