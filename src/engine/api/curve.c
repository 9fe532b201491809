#include "arith/curve/curve.h"

#include <string.h>

#include "api/api.h"
#include "arith/lanes/equation.h"
#include "io/curve/point.h"
#include "io/files.h"
#include "io/format.h"

static parexp_curve *make_curve(px_curve_reader *read, const char *text, const void *detail,
                                parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    parexp_curve *curve = (parexp_curve *)px_alloc_domains(1);
    if (!(curve ? px_api_read_curve(&call, read, &curve->domain, text, detail)
                : px_no_memory(&call.cause))) {
        px_free(curve);
        curve = NULL;
    }
    px_api_end(&call, curve, error);
    return curve;
}

static bool find_curve(px_domain *curve, const char *name, const void *notation, px_error *error) {
    return px_api_given(name, "name", error) && px_curve_find(curve, name, notation, error);
}

parexp_curve *parexp_curve_open(const char *name, uint64_t seed, parexp_error *error) {
    return make_curve(find_curve, name, &(px_notation){.seed = seed}, error);
}

static bool parse_curve(px_domain *curve, const char *text, const void *detail, px_error *error) {
    (void)detail;
    if (!px_api_given(text, "text", error)) {
        return false;
    }
    text = *text ? text : " "; /* fmemopen may refuse a length of 0 */
    PX_FILE stream = fmemopen((void *)text, strlen(text), "r");
    return stream ? px_curve_read(curve, stream, "custom", false, error) : px_no_memory(error);
}

parexp_curve *parexp_curve_parse(const char *text, parexp_error *error) {
    return make_curve(parse_curve, text, NULL, error);
}

static bool restrict_curve(px_domain *curve, const char *word, const void *whole, px_error *error) {
    px_subgroup subgroup = PX_ANY_POINTS;
    if (!px_api_given(whole, "curve", error) || !px_subgroup_parse(&subgroup, word, error)) {
        return false;
    }
    px_domain_set(curve, &((const parexp_curve *)whole)->domain);
    return px_curve_restrict(curve, subgroup, error);
}

parexp_curve *parexp_curve_restrict(const parexp_curve *whole, const char *word,
                                    parexp_error *error) {
    return make_curve(restrict_curve, word, whole, error);
}

void parexp_curve_close(parexp_curve *curve) {
    px_free(curve);
}

void parexp_curve_describe(parexp_curve_info *info, const parexp_curve *curve) {
    const px_domain *domain = &curve->domain;
    const bool counted = mpz_sgn(domain->order) != 0;
    *info = (parexp_curve_info){
        .name = domain->name,
        .binary = domain->kind == PX_BINARY_CURVE,
        .bits = px_domain_bits(domain),
        .modulus = domain->modulus,
        .a = domain->a,
        .b = domain->b,
        .gx = domain->has_generator ? domain->gx : NULL,
        .gy = domain->has_generator ? domain->gy : NULL,
        .order = counted ? domain->order : NULL,
        .cofactor = counted ? domain->cofactor : NULL,
    };
}

void parexp_point_init(parexp_point *point) {
    px_value_init(point);
}

void parexp_point_clear(parexp_point *point) {
    px_value_clear(point);
}

void px_api_point_out(parexp_point *r, px_value *value) {
    mpz_swap(r->x, value->x);
    mpz_swap(r->y, value->y);
    r->infinity = value->infinity;
}

static bool parse_points(px_request *read, px_y_rule *rules, const char *const *texts, size_t count,
                         px_error *error) {
    size_t good = 0;
    while (good < count && px_api_given(texts[good], "text", error) &&
           px_point_read(&read[good].base, &rules[good], read->domain, texts[good], false, error)) {
        good++;
    }
    px_lanes_finish_points(read, rules, good);
    size_t i = 0;
    while (i < good && px_point_finish(&read[i].base, &rules[i], read->domain, error)) {
        i++;
    }
    return i == count || px_blame_member(error, count > 1 ? "point" : NULL, i);
}

parexp_status parexp_point_parse_batch(parexp_point *points, const parexp_curve *curve,
                                       const char *const *texts, size_t count,
                                       parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    PX_OWNED px_request *read = px_alloc_requests(count);
    px_y_rule *rules = px_own(read, px_alloc(count, sizeof *rules));
    bool ok = px_api_given(curve && (count == 0 || (points && texts)), "point, curve or text",
                           &call.cause) &&
              (rules || px_no_memory(&call.cause));
    for (size_t i = 0; ok && i < count; i++) {
        read[i].domain = &curve->domain;
    }
    ok = ok && parse_points(read, rules, texts, count, &call.cause);
    for (size_t i = 0; ok && i < count; i++) {
        px_api_point_out(&points[i], &read[i].base);
    }
    return px_api_end(&call, ok, error);
}

parexp_status parexp_point_parse(parexp_point *point, const parexp_curve *curve, const char *text,
                                 parexp_error *error) {
    return parexp_point_parse_batch(point, curve, &text, 1, error);
}

static bool check_point(const parexp_curve *curve, const parexp_point *point, px_error *error) {
    return px_api_given(point, "point", error) && px_point_check(&curve->domain, point, error) &&
           px_point_check_subgroup(&curve->domain, point, error);
}

parexp_status parexp_point_format(char *text, size_t size, const parexp_curve *curve,
                                  const parexp_point *point, const char *format,
                                  parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    px_error *cause = &call.cause;
    px_format form = PX_HEX;
    PX_SCOPED(px_string, written);
    const bool ok =
        px_api_given(text && curve && format, "text, curve or format", cause) &&
        px_format_parse(&form, format, cause) && px_format_check(form, &curve->domain, cause) &&
        check_point(curve, point, cause) &&
        px_value_write(&written, point, &curve->domain, form, '\0', cause) &&
        (written.length < size ||
         px_bad_input(cause, "the text needs %zu bytes, not %zu", written.length + 1, size));
    if (ok) {
        memcpy(text, written.data, written.length + 1);
    }
    return px_api_end(&call, ok, error);
}

parexp_status parexp_point_add(parexp_point *result, const parexp_curve *curve,
                               const parexp_point *p, const parexp_point *q, parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    PX_VALUE(sum);
    const bool ok = px_api_given(result, "result", &call.cause) &&
                    px_api_given(curve, "curve", &call.cause) &&
                    check_point(curve, p, &call.cause) && check_point(curve, q, &call.cause);
    if (ok) {
        px_point_add(&sum, &curve->domain, p, q);
        px_api_point_out(result, &sum);
    }
    return px_api_end(&call, ok, error);
}
