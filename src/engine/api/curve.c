#include "arith/curve/curve.h"

#include <string.h>

#include "api/api.h"
#include "io/point.h"

static void clear(void *curve) {
    px_domain_clear(&((parexp_curve *)curve)->domain);
}

static parexp_curve *make_curve(px_curve_reader *read, const char *text, uint64_t seed,
                                parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    parexp_curve *curve = px_new(sizeof *curve, clear, &call.cause);
    if (curve) {
        px_domain_init(&curve->domain);
    }
    if (curve && !px_api_read_curve(&call, read, &curve->domain, text, seed)) {
        px_free(curve);
        curve = NULL;
    }
    px_api_end(&call, curve, error);
    return curve;
}

static bool find_curve(px_domain *curve, const char *name, uint64_t seed, px_error *error) {
    return px_api_given(name, "name", error) &&
           px_curve_find(curve, name, &(px_notation){.seed = seed}, error);
}

parexp_curve *parexp_curve_open(const char *name, uint64_t seed, parexp_error *error) {
    return make_curve(find_curve, name, seed, error);
}

static bool parse_curve(px_domain *curve, const char *text, uint64_t seed, px_error *error) {
    (void)seed;
    if (!px_api_given(text, "text", error)) {
        return false;
    }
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
    return make_curve(parse_curve, text, 0, error);
}

parexp_curve *parexp_curve_restrict(const parexp_curve *whole, const char *word,
                                    parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    px_subgroup subgroup = PX_ANY_POINTS;
    const bool given = px_api_given(whole, "curve", &call.cause) &&
                       px_subgroup_parse(&subgroup, word, &call.cause);
    parexp_curve *curve = given ? px_new(sizeof *curve, clear, &call.cause) : NULL;
    if (curve) {
        px_domain_init(&curve->domain);
        px_domain_set(&curve->domain, &whole->domain);
    }
    if (curve && !px_curve_restrict(&curve->domain, subgroup, &call.cause)) {
        px_free(curve);
        curve = NULL;
    }
    px_api_end(&call, curve, error);
    return curve;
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
    mpz_inits(point->x, point->y, NULL);
    point->infinity = false;
}

void parexp_point_clear(parexp_point *point) {
    mpz_clears(point->x, point->y, NULL);
}

void px_api_point_out(parexp_point *r, px_value *value) {
    mpz_swap(r->x, value->x);
    mpz_swap(r->y, value->y);
    r->infinity = value->infinity;
}

parexp_status parexp_point_parse(parexp_point *point, const parexp_curve *curve, const char *text,
                                 parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    px_value value;
    px_value_init(&value);
    const bool ok = px_api_given(point, "point", &call.cause) &&
                    px_api_given(curve, "curve", &call.cause) &&
                    px_api_given(text, "text", &call.cause) &&
                    px_point_parse(&value, &curve->domain, text, false, &call.cause);
    if (ok) {
        px_api_point_out(point, &value);
    }
    px_value_clear(&value);
    return px_api_end(&call, ok, error);
}

static bool view_point(px_value *r, const parexp_curve *curve, const parexp_point *point,
                       px_error *error) {
    return px_api_given(point, "point", error) &&
           px_api_view_point(r, &curve->domain, point, error) &&
           px_point_check(&curve->domain, r, error) &&
           px_point_check_subgroup(&curve->domain, r, error);
}

parexp_status parexp_point_add(parexp_point *result, const parexp_curve *curve,
                               const parexp_point *p, const parexp_point *q, parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    px_value sum, first, second;
    px_value_init(&sum);
    const bool ok =
        px_api_given(result, "result", &call.cause) && px_api_given(curve, "curve", &call.cause) &&
        view_point(&first, curve, p, &call.cause) && view_point(&second, curve, q, &call.cause);
    if (ok) {
        px_point_add(&sum, &curve->domain, &first, &second);
        px_api_point_out(result, &sum);
    }
    px_value_clear(&sum);
    return px_api_end(&call, ok, error);
}
