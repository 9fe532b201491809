#include "arith/curve/curve.h"

#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "io/curves.h"
#include "io/point.h"

static parexp_curve *new_curve(px_error *error) {
    parexp_curve *curve = malloc(sizeof *curve);
    if (curve || px_no_memory(error)) {
        px_domain_init(&curve->domain);
    }
    return curve;
}

static parexp_curve *deliver(parexp_curve *curve, bool ok, const px_error *cause,
                             parexp_error *error) {
    px_api_report(ok, cause, error);
    if (!ok) {
        parexp_curve_close(curve);
        return NULL;
    }
    return curve;
}

parexp_curve *parexp_curve_open(const char *name, uint64_t seed, parexp_error *error) {
    px_error cause = {0};
    parexp_curve *curve = new_curve(&cause);
    const bool ok = curve && px_api_given(name, "name", &cause) &&
                    px_curve_find(&curve->domain, name, &(px_notation){.seed = seed}, &cause);
    return deliver(curve, ok, &cause, error);
}

static bool parse_curve(px_domain *curve, const char *text, px_error *error) {
    text = *text ? text : " "; /* fmemopen may refuse a length of 0 */
    FILE *stream = fmemopen((void *)text, strlen(text), "r");
    if (!stream) {
        return px_no_memory(error);
    }
    const bool ok = px_curve_read(curve, stream, "custom", false, error);
    fclose(stream);
    return ok;
}

parexp_curve *parexp_curve_parse(const char *text, parexp_error *error) {
    px_error cause = {0};
    parexp_curve *curve = new_curve(&cause);
    const bool ok =
        curve && px_api_given(text, "text", &cause) && parse_curve(&curve->domain, text, &cause);
    return deliver(curve, ok, &cause, error);
}

void parexp_curve_close(parexp_curve *curve) {
    if (curve) {
        px_domain_clear(&curve->domain);
        free(curve);
    }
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
    mpz_inits(point->x, point->y, NULL);
    point->infinity = false;
}

void parexp_point_clear(parexp_point *point) {
    mpz_clears(point->x, point->y, NULL);
}

void px_api_point_in(px_value *r, const parexp_point *point) {
    mpz_set(r->x, point->x);
    mpz_set(r->y, point->y);
    r->infinity = point->infinity;
}

void px_api_point_out(parexp_point *r, px_value *value) {
    mpz_swap(r->x, value->x);
    mpz_swap(r->y, value->y);
    r->infinity = value->infinity;
}

parexp_status parexp_point_parse(parexp_point *point, const parexp_curve *curve, const char *text,
                                 parexp_error *error) {
    px_error cause = {0};
    px_value value;
    px_value_init(&value);
    const bool ok = px_api_given(point, "point", &cause) && px_api_given(curve, "curve", &cause) &&
                    px_api_given(text, "text", &cause) &&
                    px_point_parse(&value, &curve->domain, text, false, &cause);
    if (ok) {
        px_api_point_out(point, &value);
    }
    px_value_clear(&value);
    return px_api_report(ok, &cause, error);
}

static bool take_point(px_value *r, const parexp_curve *curve, const parexp_point *point,
                       px_error *error) {
    if (!px_api_given(point, "point", error)) {
        return false;
    }
    px_api_point_in(r, point);
    return px_point_check(&curve->domain, r, error);
}

parexp_status parexp_point_add(parexp_point *result, const parexp_curve *curve,
                               const parexp_point *p, const parexp_point *q, parexp_error *error) {
    px_error cause = {0};
    px_value sum;
    px_value addend;
    px_value_init(&sum);
    px_value_init(&addend);
    const bool ok = px_api_given(result, "result", &cause) &&
                    px_api_given(curve, "curve", &cause) && take_point(&sum, curve, p, &cause) &&
                    take_point(&addend, curve, q, &cause);
    if (ok) {
        px_point_add(&sum, &curve->domain, &sum, &addend);
        px_api_point_out(result, &sum);
    }
    px_value_clear(&sum);
    px_value_clear(&addend);
    return px_api_report(ok, &cause, error);
}
