/* The kernels for binary curves, and the choice of formulas for a curve.
 *
 * Costs are in field products (M), squarings (S) and inversions (I), for a = 0 or 1:
 *
 *                                     any b            b = 1, as on the Koblitz curves
 *   affine doubling or addition       I + 2M + S       the same
 *   n Lopez-Dahab doublings in a row  n(4M + 4S) + S   n(2M + 4S) + S
 *   adding an affine point            8M + 5S          the same
 *   addition                          13M + 4S         the same
 *   one bit of the ladder             6M + 4S          5M + 4S
 *
 * For any other a, a doubling takes 5M + 5S and adding an affine point 9M + 5S.
 *
 * To tune another trinomial or pentanomial, copy x86_64/field163.c, check the conditions at the top
 * of x86_64/fixed_template.h, and list the new formulas in binary.h and in this file. */
#include "arith/group/binary/binary.h"
#include "base/cpu.h"

static const px_kernel portable_kernel = {
    .name = "gf2m",
    .summary = "portable carry-less products and Montgomery reduction in GF(2^m)",
    .kinds = PX_BINARY_CURVE,
    .auto_min_bits = 1,
    .auto_max_bits = PX_MAX_CURVE_BITS,
};

static const px_kernel clmul_kernel = {
    .name = "gf2m-clmul",
    .summary = "PCLMULQDQ products in GF(2^m), inlined for the five NIST polynomials",
    .kinds = PX_BINARY_CURVE,
    .features = PX_CPU_CLMUL,
    .auto_min_bits = 1,
    .auto_max_bits = PX_MAX_CURVE_BITS,
};

const px_kernel *const px_binary_curve_kernels[] = {&portable_kernel, &clmul_kernel, NULL};

const px_binary_formulas *px_binary_field_init(px_gf2m *field, const mpz_t modulus,
                                               const px_group_config *config) {
    const px_binary_formulas *formulas = &px_binary_general;
    const px_words *words = &px_words_portable;
#if defined(__x86_64__)
    static const px_binary_formulas *const fixed[] = {
        &px_binary_163, &px_binary_233, &px_binary_283, &px_binary_409, &px_binary_571};
    if (config->kernel == &clmul_kernel) {
        words = &px_words_clmul;
        for (size_t i = 0; i < PX_COUNT(fixed) && !config->counts; i++) {
            formulas = px_gf2m_fits(&fixed[i]->field, modulus) ? fixed[i] : formulas;
        }
    }
#else
    (void)config;
#endif
    px_gf2m_init(field, modulus, &formulas->field, words);
    return formulas;
}

static px_coefficient set_coefficient(const px_gf2m *field, mp_limb_t *r, const mpz_t value,
                                      bool generic) {
    px_limbs_from_mpz(r, field->value_limbs, value);
    px_gf2m_encode(field, r, r);
    if (generic || mpz_cmp_ui(value, 1) > 0) {
        return PX_IS_ANY;
    }
    return mpz_sgn(value) ? PX_IS_ONE : PX_IS_ZERO;
}

static void set_equation(px_binary_curve *curve, const px_domain *domain, bool generic) {
    const px_gf2m *f = &curve->field;
    curve->a_is = set_coefficient(f, curve->a, domain->a, generic);
    curve->b_is = set_coefficient(f, curve->b, domain->b, generic);
    px_gf2m_copy(f, curve->fourth_root_b, curve->b);
    for (size_t i = 2; i < f->degree; i++) {
        px_gf2m_sqr(f, curve->fourth_root_b, curve->fourth_root_b);
    }
    px_gf2m_sqr(f, curve->root_b, curve->fourth_root_b);
    px_gf2m_sqr(f, curve->a2_plus_b, curve->a);
    px_gf2m_add(f, curve->a2_plus_b, curve->a2_plus_b, curve->b);
}

static void set_ops(px_binary_curve *curve, const px_binary_formulas *formulas,
                    const px_group_config *config) {
    const bool affine = config->coords && strcmp(config->coords, "affine") == 0;
    px_group_ops *ops = &curve->ops;
    *ops = px_binary_affine_ops;
    if (affine) {
        ops->prepare = NULL;
    } else {
        ops->dbl = formulas->dbl;
        ops->add = formulas->add;
        ops->add_prepared = config->generic ? formulas->add : formulas->add_prepared;
    }
    curve->group = (px_group){
        .ops = ops, .limbs = 3 * curve->field.limbs, .coords = affine ? "affine" : "lopez-dahab"};
}

px_group *px_binary_curve_create(const px_domain *domain, const px_group_config *config) {
    const size_t limbs = mpz_size(domain->modulus) + 1; /* of an element, at most */
    px_binary_curve *curve =
        px_alloc(1, sizeof *curve + PX_PREPARE_BATCH * limbs * sizeof(mp_limb_t));
    if (!curve) {
        return NULL;
    }
    const px_binary_formulas *formulas =
        px_binary_field_init(&curve->field, domain->modulus, config);
    set_equation(curve, domain, config->generic);
    set_ops(curve, formulas, config);
    curve->field.counts = config->counts;
    px_team *team = config->counts ? NULL : config->field.team; /* the counters are not atomic */
    px_ladder_steps steps = formulas->ladder;
    steps.whole = px_cpu_features() & PX_CPU_VPCLMUL ? steps.whole : NULL;
    curve->ladder = px_own(curve, px_ladder_create(&steps, curve, 2 * curve->field.limbs, team));
    px_frobenius_init(curve, domain);
    return px_if_complete(curve);
}
