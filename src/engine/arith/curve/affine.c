/* The chord-and-tangent law as the textbooks give it: the answer that faster code is checked by. */
#include "arith/curve/curve.h"
#include "arith/curve/equation.h"

static void set_infinity(px_value *r) {
    mpz_set_ui(r->x, 0);
    mpz_set_ui(r->y, 0);
    r->infinity = true;
}

void px_point_negate(px_value *r, const px_domain *curve, const px_value *p) {
    px_value_set(r, p);
    if (r->infinity) {
        return;
    }
    if (curve->kind == PX_BINARY_CURVE) {
        px_gf_add(r->y, curve, r->y, r->x);
    } else if (mpz_sgn(r->y)) {
        mpz_sub(r->y, curve->modulus, r->y);
    }
}

/* The slope of the line through p and q as rise / run. The run is 0 for a vertical line. */
static void line(mpz_t rise, mpz_t run, const px_domain *curve, const px_value *p,
                 const px_value *q) {
    if (!px_value_equal(p, q)) {
        px_gf_subtract(rise, curve, q->y, p->y);
        px_gf_subtract(run, curve, q->x, p->x);
        return;
    }
    px_gf_multiply(rise, curve, p->x, p->x);
    if (curve->kind == PX_BINARY_CURVE) {
        px_gf_add(rise, curve, rise, p->y);
        mpz_set(run, p->x);
    } else {
        mpz_mul_ui(rise, rise, 3);
        px_gf_add(rise, curve, rise, curve->a);
        px_gf_add(run, curve, p->y, p->y);
    }
}

void px_point_add(px_value *r, const px_domain *curve, const px_value *p, const px_value *q) {
    if (p->infinity || q->infinity) {
        px_value_set(r, p->infinity ? q : p);
        return;
    }
    PX_INTEGERS(slope, run, x);
    line(slope, run, curve, p, q);
    if (mpz_sgn(run) == 0) {
        set_infinity(r);
    } else { /* the sum is minus the line's third point on the curve */
        px_gf_divide(slope, curve, slope, run);
        px_gf_multiply(x, curve, slope, slope);
        if (curve->kind == PX_BINARY_CURVE) {
            px_gf_add(x, curve, x, slope);
            px_gf_add(x, curve, x, curve->a);
        }
        px_gf_subtract(x, curve, x, p->x);
        px_gf_subtract(x, curve, x, q->x);
        px_gf_subtract(run, curve, x, p->x);
        mpz_swap(r->x, x);
        px_gf_multiply(run, curve, run, slope);
        px_gf_add(r->y, curve, run, p->y);
        r->infinity = false;
        px_point_negate(r, curve, r);
    }
}

void px_point_multiply(px_value *r, const px_domain *curve, const px_value *p, const mpz_t k) {
    mpz_t view;
    const mpz_srcptr magnitude = mpz_roinit_n(view, mpz_limbs_read(k), (mp_size_t)mpz_size(k));
    PX_VALUE(sum);
    set_infinity(&sum);
    for (size_t i = px_bit_length(magnitude); i-- > 0 && !px_cancel_poll(px_curve_cancel);) {
        px_point_add(&sum, curve, &sum, &sum);
        if (mpz_tstbit(magnitude, i)) {
            px_point_add(&sum, curve, &sum, p);
        }
    }
    if (mpz_sgn(k) < 0) {
        px_point_negate(&sum, curve, &sum);
    }
    px_value_set(r, &sum);
}

void px_value_combine(px_value *r, const px_domain *domain, const px_value *a, const px_value *b) {
    if (domain->kind == PX_RESIDUES) {
        px_gf_multiply(r->x, domain, a->x, b->x);
    } else {
        px_point_add(r, domain, a, b);
    }
}
