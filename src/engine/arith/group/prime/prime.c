/* The group of a prime curve: set-up, and the operations that every coordinate system shares. Each
 * operation takes the identity, equal and opposite points, and points outside the main subgroup.
 *
 * Costs are in field products (M), squarings (S) and inversions (I); a product with a counts as M.
 * The textbook costs are those of Table II in Arruda (2014), and `--formulas generic` has them. The
 * tuned formulas use a special a, and add affine table entries by a mixed addition.
 *
 *                      textbook           tuned doubling
 *                      doubling addition  a = -3   a = 0    mixed addition
 *   affine             I+2M+2S  I+2M+S    I+2M+2S  I+2M+2S  I+2M+S
 *   projective         7M+5S    12M+2S    7M+3S    6M+4S    9M+2S
 *   jacobian           4M+6S    12M+4S    4M+4S    3M+4S    8M+3S
 *   chudnovsky         5M+6S    11M+3S    5M+4S    4M+5S    8M+3S
 *   modified-jacobian  4M+4S    13M+6S    4M+4S    3M+4S    9M+5S
 *   complete           13M+3S   17M       10M+3S   10M+3S   14M if a = -3 or 0
 *
 * Jacobian coordinates save more. If p = 3 mod 4 and -3/a is a square, as on the Brainpool curves,
 * they work on an isomorphic curve with a = -3, as `fixed-ifma` does too. For any other a, a run of
 * n doublings carries aZ^4 along and costs 4n M + (4n + 2) S. With a = 0, a table stays on an
 * isomorphic curve and needs no inversion.
 *
 * To add a coordinate system, define a px_prime_system as projective.c does, declare it in prime.h,
 * and name it in find_system and px_coords_list. */
#include "arith/group/prime/fixed/fixed.h"
#include "arith/group/prime/ifma/ifma.h"
#include "arith/group/prime/notation.h"

void px_prime_set_affine(const px_prime_curve *curve, mp_limb_t *r) {
    const px_fp *f = &curve->field;
    COPY(Z(r), f->one);
    if (curve->system->extend) {
        curve->system->extend(curve, r);
    }
}

void px_prime_add_identity(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    px_element_copy(group, r, IS_ZERO(Z(p)) ? q : p);
}

static void sum(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    if (IS_ZERO(Z(p)) || IS_ZERO(Z(q))) {
        px_prime_add_identity(group, r, p, q);
    } else {
        px_prime_curve_of(group)->system->sum(group, r, p, q, mixed);
    }
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    sum(group, r, p, q, false);
}

static void add_prepared(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    sum(group, r, p, q, true);
}

void px_prime_add_vertical(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                           const mp_limb_t *rise) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    if (IS_ZERO(rise)) {
        px_prime_curve_of(group)->ops.dbl(group, r, p, 1);
    } else {
        px_zero_element(group, r);
    }
}

void px_prime_times_a(const px_prime_curve *curve, const px_fp *f, mp_limb_t *r,
                      const mp_limb_t *x) {
    if (curve->shape == PX_A_ANY) {
        MUL(r, curve->a, x);
    } else if (curve->shape == PX_A_ZERO) {
        COPY(r, curve->a);
    } else {
        ELEMENT t;
        ADD(t, x, x);
        ADD(t, t, t);
        SUB(r, x, t);
    }
}

void px_prime_scale(const px_prime_curve *curve, mp_limb_t *r, const mp_limb_t *p,
                    const mp_limb_t *factor) {
    const px_fp *f = &curve->field;
    MUL(Y(r), Y(p), factor);
    if (curve->system->weighted) {
        ELEMENT square;
        SQR(square, factor);
        MUL(X(r), X(p), square);
        MUL(Y(r), Y(r), square);
    } else {
        MUL(X(r), X(p), factor);
    }
}

static const px_prime_system *find_system(const char *name) {
    static const px_prime_system *const others[] = {
        &px_prime_affine, &px_prime_projective, &px_prime_chudnovsky, &px_prime_modified_jacobian,
        &px_prime_complete};
    for (size_t i = 0; name && i < PX_COUNT(others); i++) {
        if (strcmp(others[i]->name, name) == 0) {
            return others[i];
        }
    }
    return &px_prime_jacobian;
}

/* Looks for u with a u^4 = -3, which half the curves have if p = 3 mod 4, and every Brainpool
 * curve. Two square roots are one power there. */
static void map_to_minus_3(px_prime_curve *curve, const px_domain *domain) {
    enum { MAX_BITS = 1024 }; /* keeps the set-up short */
    const px_fp *f = &curve->field;
    mpz_srcptr p = domain->modulus;
    if (mpz_fdiv_ui(p, 4) != 3 || px_bit_length(p) > MAX_BITS) {
        return;
    }
    PX_INTEGERS(u, exponent);
    mpz_invert(u, domain->a, p);
    mpz_mul_si(u, u, -3);
    curve->mapped = mpz_jacobi(u, p) == 1;
    if (curve->mapped) {
        mpz_cdiv_q_ui(exponent, p, 4);
        mpz_mul(exponent, exponent, exponent);
        mpz_powm(u, u, exponent, p);
        px_fp_encode_mpz(f, curve->u, u);
        for (int power = 0; power < 6; power++) { /* not counted: this is set-up */
            f->ops.mul(f, curve->b4, curve->b4, curve->u);
        }
        curve->shape = PX_A_MINUS_3;
        px_prime_times_a(curve, f, curve->a, f->one);
    }
}

static void set_coefficients(px_prime_curve *curve, const px_domain *domain,
                             const px_kernel *kernel) {
    const px_fp *f = &curve->field;
    px_fp_encode_mpz(f, curve->a, domain->a);
    px_fp_encode_mpz(f, curve->b4, domain->b);
    ADD(curve->b4, curve->b4, curve->b4);
    ADD(curve->b4, curve->b4, curve->b4);
    if (curve->generic) {
        return;
    }
    ELEMENT t;
    ADD(t, f->one, f->one);
    ADD(t, t, f->one);
    ADD(t, t, curve->a);
    if (IS_ZERO(t)) {
        curve->shape = PX_A_MINUS_3;
    } else if (IS_ZERO(curve->a)) {
        curve->shape = PX_A_ZERO;
    } else if (curve->system == &px_prime_jacobian ||
               (curve->system == &px_prime_complete && kernel->own_coords)) {
        map_to_minus_3(curve, domain);
    }
}

static void set_operations(px_prime_curve *curve) {
    const px_point_formulas by_sum = {curve->system->formulas.dbl, add, add_prepared};
    const px_point_formulas *formulas = curve->system->sum ? &by_sum : &curve->system->formulas;
    const px_fp *f = &curve->field;
    const bool jacobian = curve->system == &px_prime_jacobian;
    if (jacobian && f->fixed && f->fixed->jacobian.dbl && !f->counts) {
        formulas = &f->fixed->jacobian;
    }
    const bool mixes = !curve->generic && curve->system != &px_prime_affine;
    curve->ops = px_prime_shared_ops;
    curve->ops.dbl = formulas->dbl;
    curve->ops.add = formulas->add;
    curve->ops.add_prepared = mixes ? formulas->add_prepared : formulas->add;
    curve->ops.prepare = mixes ? curve->ops.prepare : NULL;
    if (jacobian && mixes) {
        px_prime_table_init(curve);
    }
}

static px_group *create_scalar(const px_domain *domain, const px_group_config *config) {
    const size_t limbs = mpz_size(domain->modulus);
    px_prime_curve *curve =
        px_alloc(1, sizeof *curve + PX_PREPARE_BATCH * limbs * sizeof(mp_limb_t));
    if (!curve) {
        return NULL;
    }
    curve->system = find_system(config->coords);
    curve->generic = config->generic;
    curve->group = (px_group){.ops = &curve->ops,
                              .limbs = curve->system->coordinates * limbs,
                              .coords = curve->system->name};
    if (px_fp_init(&curve->field, curve, domain->modulus, config)) {
        set_coefficients(curve, domain, config->kernel);
        set_operations(curve);
        px_prime_ladder_init(curve, domain, config);
        px_glv_init(curve, domain);
    }
    return px_if_complete(curve);
}

px_group *px_prime_curve_create(const px_domain *domain, const px_group_config *config) {
#if defined(PX_HAVE_IFMA)
    const bool complete = !config->coords || find_system(config->coords) == &px_prime_complete;
    if (config->kernel == &px_fixed_ifma_kernel && complete && !config->generic) {
        px_group_config scalar_config = *config;
        scalar_config.coords = px_prime_complete.name;
        px_group *scalar = create_scalar(domain, &scalar_config);
        if (!scalar || px_prime_ifma_takes(domain, scalar)) {
            return scalar && !config->counts ? px_prime_ifma_create(domain, scalar) : scalar;
        }
        px_free(scalar);
    }
#endif
    return create_scalar(domain, config);
}
