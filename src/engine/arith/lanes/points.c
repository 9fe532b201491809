/* The number after each step bounds its result, in the units of field.h. Neighbouring products are
 * independent wherever possible, so that the processor overlaps them. */
#include "arith/lanes/points.h"

void px_lane_curve_init(px_lane_curve *curve, const px_lane_arithmetic *arithmetic,
                        const px_domain *domain) {
    px_lane_field_init(&curve->field, arithmetic, domain->modulus);
    PX_LANE_INTEGER(number);
    mpz_sub(number, domain->modulus, domain->a);
    px_lane_constant(&curve->field, &curve->minus_a, number);
    curve->shape = mpz_sgn(domain->a) == 0      ? PX_LANE_A_ZERO
                   : mpz_cmp_ui(number, 3) == 0 ? PX_LANE_A_MINUS_3
                                                : PX_LANE_A_ANY;
    mpz_cdiv_q_2exp(number, domain->modulus, 1);
    px_lane_constant(&curve->field, &curve->half, number);
}

void px_lane_encode_points(const px_lane_curve *curve, px_lane_affine *r,
                           const px_value *const *points) {
    const px_lane_field *f = &curve->field;
    mpz_srcptr x[PX_MAX_WIDTH] = {0};
    mpz_srcptr y[PX_MAX_WIDTH] = {0};
    for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
        x[lane] = points[lane]->x;
        y[lane] = points[lane]->y;
    }
    px_lane_encode(f, &r->x, x);
    px_lane_encode(f, &r->w, y);
    px_lane_add(f, &r->w, &r->w, &r->w);
    px_lane_mul(f, &r->w, &r->w, &f->one); /* 1.14 */
}

void px_lane_decode_points(const px_lane_curve *curve, px_value *const *results,
                           const px_lane_affine *p) {
    const px_lane_field *f = &curve->field;
    px_lane_element half_w;
    px_lane_rows x, y;
    px_lane_mul(f, &half_w, &p->w, &curve->half);
    px_lane_decode(f, x, &p->x);
    px_lane_decode(f, y, &half_w);
    for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
        if (results[lane]) {
            px_limbs_to_mpz(results[lane]->x, px_lane_value(f, x, lane), f->inverter.limbs);
            px_limbs_to_mpz(results[lane]->y, px_lane_value(f, y, lane), f->inverter.limbs);
            results[lane]->infinity = false;
        }
    }
}

/* slope = 3X^2 + aZ^4, below 3.75, given Z^2 unless a is 0. */
static inline void tangent(const px_lane_curve *curve, px_lane_element *slope,
                           const px_lane_element *x, const px_lane_element *zz) {
    const px_lane_field *f = &curve->field;
    px_lane_element s, t;
    switch (curve->shape) {
    case PX_LANE_A_MINUS_3:
        px_lane_sub(f, &s, x, zz);        /* 4 */
        px_lane_triple_sum(f, &t, x, zz); /* 9.4 */
        px_lane_mul(f, slope, &s, &t);    /* 3.35 */
        break;
    case PX_LANE_A_ZERO:
        px_lane_sqr(f, &s, x);                      /* 1.25 */
        px_lane_triple_sum(f, slope, &s, &f->zero); /* 3.75 */
        break;
    case PX_LANE_A_ANY:
        px_lane_sqr(f, &s, zz);                  /* 1.08 */
        px_lane_triple_sum(f, &t, x, &f->zero);  /* 6 */
        px_lane_mul(f, &s, &s, &curve->minus_a); /* 1.07 */
        px_lane_mul_sub(f, slope, x, &t, &s);    /* 2 */
        break;
    }
}

void px_lane_double(const px_lane_curve *curve, px_lane_jacobian *p, unsigned times) {
    const px_lane_field *f = &curve->field;
    px_lane_element zz, ww, xww, slope, run;
    if (curve->shape != PX_LANE_A_ZERO) {
        px_lane_sqr(f, &zz, &p->z); /* 1.13 */
    }
    while (times-- > 0) {
        tangent(curve, &slope, &p->x, &zz);
        px_lane_sqr(f, &ww, &p->w);                    /* 2 */
        px_lane_mul(f, &p->z, &p->z, &p->w);           /* 1.35 */
        px_lane_mul(f, &xww, &p->x, &ww);              /* 1.25 */
        px_lane_sqr_sub(f, &p->x, &slope, &xww, &xww); /* 2 */
        if (times > 0 && curve->shape != PX_LANE_A_ZERO) {
            px_lane_sqr(f, &zz, &p->z);
        }
        px_lane_twice_difference(f, &run, &xww, &p->x);   /* 6.5 */
        px_lane_mul_sub_sqr(f, &p->w, &slope, &run, &ww); /* 3.53 */
    }
}

/* r = p + q. r is not p. */
static void add_affine(const px_lane_curve *curve, px_lane_jacobian *r, const px_lane_jacobian *p,
                       const px_lane_affine *q) {
    const px_lane_field *f = &curve->field;
    px_lane_element zz, zzz, h, h2, rise, square, cube, v, t;
    px_lane_sqr(f, &zz, &p->z);                    /* 1.13 */
    px_lane_mul_sub(f, &h, &q->x, &zz, &p->x);     /* 2 */
    px_lane_mul(f, &zzz, &zz, &p->z);              /* 1.1 */
    px_lane_add(f, &h2, &h, &h);                   /* 4 */
    px_lane_sqr(f, &square, &h2);                  /* 2 */
    px_lane_mul_sub(f, &rise, &q->w, &zzz, &p->w); /* 2 */
    px_lane_mul(f, &cube, &h, &square);            /* 1.25 */
    px_lane_mul(f, &v, &p->x, &square);            /* 1.25 */
    px_lane_mul(f, &r->z, &p->z, &h2);             /* 1.35 */
    px_lane_add(f, &t, &cube, &v);                 /* 2.5 */
    px_lane_add(f, &cube, &cube, &cube);           /* 2.5 */
    px_lane_sqr_sub(f, &r->x, &rise, &t, &v);      /* 2 */
    px_lane_mul(f, &cube, &cube, &p->w);           /* 1.63 */
    px_lane_twice_difference(f, &t, &v, &r->x);    /* 6.5 */
    px_lane_mul_sub(f, &r->w, &rise, &t, &cube);   /* 2 */
}

void px_lane_scale(const px_lane_curve *curve, px_lane_affine *r, const px_lane_element *x,
                   const px_lane_element *w, const px_lane_element *s) {
    const px_lane_field *f = &curve->field;
    px_lane_element square;
    px_lane_sqr(f, &square, s);            /* 1.25 */
    px_lane_mul(f, &r->w, w, s);           /* 1.5 */
    px_lane_mul(f, &r->x, x, &square);     /* 1.16 */
    px_lane_mul(f, &r->w, &r->w, &square); /* 1.12 */
}

/* r = (x, w, z) in the lanes of the mask. */
static inline void select_point(const px_lane_field *f, px_lane_jacobian *r,
                                const px_lane_element *x, const px_lane_element *w,
                                const px_lane_element *z, unsigned mask) {
    px_lane_select(f, &r->x, x, mask);
    px_lane_select(f, &r->w, w, mask);
    px_lane_select(f, &r->z, z, mask);
}

void px_lane_add_term(const px_lane_curve *curve, px_lane_total *sum, const px_lane_term *t,
                      const px_lane_element *z) {
    const px_lane_field *f = &curve->field;
    const unsigned all = (1U << f->arithmetic->width) - 1;
    const px_lane_jacobian *old = sum->point;
    if (sum->present & t->present) {
        sum->point = &sum->places[old == sum->places];
        if (z) { /* the term is affine on the isomorphic curve that is scaled by z */
            px_lane_affine scaled;
            px_lane_jacobian moved;
            px_lane_scale(curve, &scaled, &old->x, &old->w, z);
            select_point(f, &moved, &scaled.x, &scaled.w, &old->z, all);
            add_affine(curve, sum->point, &moved, &t->point);
            px_lane_mul(f, &sum->point->z, &sum->point->z, z);
        } else {
            add_affine(curve, sum->point, old, &t->point);
        }
        select_point(f, sum->point, &old->x, &old->w, &old->z, sum->present & ~t->present);
    }
    select_point(f, sum->point, &t->point.x, &t->point.w, z ? z : &f->one,
                 sum->present ? t->present & ~sum->present : all);
    sum->present |= t->present;
}

void px_lane_take_total(const px_lane_field *f, px_lane_affine *r, px_lane_element *z,
                        const px_lane_total *sum, const px_lane_element *absent_z) {
    px_lane_copy(f, &r->x, &sum->point->x);
    px_lane_copy(f, &r->w, &sum->point->w);
    px_lane_copy(f, z, absent_z);
    px_lane_select(f, z, &sum->point->z, sum->present);
}

/* next = last + p, where `last` and p have the same Z; p then gets the Z of the sum (Meloni 2007).
 * Every x and w is below 2. */
static void add_same_z(const px_lane_field *f, px_lane_multiple *next, px_lane_multiple *last,
                       px_lane_affine *p) {
    px_lane_element square, scaled, rise, t;
    px_lane_twice_difference(f, &last->ratio, &last->x, &p->x); /* 8 */
    px_lane_sqr(f, &square, &last->ratio);                      /* 5 */
    px_lane_mul_sub(f, &rise, &last->w, &f->one, &p->w);        /* 2 */
    px_lane_mul(f, &p->x, &p->x, &square);                      /* 1.63 */
    px_lane_mul(f, &scaled, &last->x, &square);                 /* 1.63 */
    px_lane_sqr_sub(f, &next->x, &rise, &p->x, &scaled);        /* 2 */
    px_lane_twice_difference(f, &t, &scaled, &p->x);            /* 7.3 */
    px_lane_mul(f, &p->w, &p->w, &t);                           /* 1.92 */
    px_lane_twice_difference(f, &t, &p->x, &next->x);           /* 7.3 */
    px_lane_mul_sub(f, &next->w, &rise, &t, &p->w);             /* 2 */
}

void px_lane_small_multiples(const px_lane_curve *curve, px_lane_multiple *r, px_lane_element *z,
                             const px_lane_affine *p, size_t count) {
    const px_lane_field *f = &curve->field;
    px_lane_jacobian twice;
    px_lane_copy(f, &twice.x, &p->x);
    px_lane_copy(f, &twice.w, &p->w);
    px_lane_copy(f, &twice.z, &f->one);
    px_lane_double(curve, &twice, 1);
    px_lane_copy(f, &r[0].x, &twice.x);
    px_lane_mul(f, &r[0].w, &twice.w, &f->one); /* 1.25 */
    px_lane_copy(f, z, &twice.z);

    px_lane_affine step;
    px_lane_scale(curve, &step, &p->x, &p->w, z);
    for (size_t i = 1; i < count; i++) {
        add_same_z(f, &r[i], &r[i - 1], &step);
        px_lane_mul(f, z, z, &r[i - 1].ratio); /* 2 */
    }
}
