/* Terms are sorted into classes that can share a plan, and each class is summed in rounds. They are
 * never copied whole: rank 0 reads the caller's numbers as it packs them.
 *
 * Only ranges are checked here. The ranks check that the points are on the curve, and the slow
 * search for the term to blame runs only after something has failed. */
#include "arith/curve/curve.h"
#include "ops/msm/msm.h"
#include "ops/subgroup.h"

/* Up to this many bases are inverted one by one. More form a product, which is inverted once. */
enum { MOST_INVERSIONS = 8 };
/* The length of the longest scalar is estimated from this many of the longest. */
enum { SAMPLED_SCALARS = 128 };

/* The terms whose scalar has between so many limbs, and a wanted sign. */
typedef struct {
    size_t fewest_limbs, most_limbs;
    bool positive, negative; /* 0 counts as positive */
} term_class;

typedef struct {
    px_msm_call call; /* for the class; first, so that `pack` finds the rest */
    px_solver *solver;
    const px_problem *problem;
    px_term_source source;
    mpz_t points;       /* px_scalar_modulus */
    size_t value_limbs; /* of a residue or a coordinate */
    term_class class;
    size_t negatives; /* in the class */
    size_t next;      /* the term to pack */
    bool suspect;     /* a term is bad */
    mpz_t k;          /* scratch */
} reader;

static px_term term_at(const reader *r, size_t index) {
    return r->source.at(r->source.terms, r->source.first + index);
}

/* Of the scalar once it is reduced, at most. */
static size_t limbs_of(const reader *r, mpz_srcptr k) {
    return mpz_sgn(r->points) ? PX_MIN(mpz_size(k), mpz_size(r->points)) : mpz_size(k);
}

static bool is_in_class(const reader *r, const px_term *term) {
    const size_t limbs = limbs_of(r, term->k);
    return limbs >= r->class.fewest_limbs && limbs <= r->class.most_limbs &&
           (mpz_sgn(term->k) < 0 ? r->class.negative : r->class.positive);
}

/* Makes these terms those of the next call. */
static void select_class(reader *r, term_class class) {
    px_work work = {r->problem->workload, r->source.domain, .moduli = 1};
    size_t all_limbs = 0, longest = 0, sampled = 0;
    r->class = class;
    r->negatives = r->next = 0;
    for (size_t i = 0; i < r->problem->terms; i++) {
        const px_term term = term_at(r, i);
        if (!is_in_class(r, &term)) {
            continue;
        }
        const size_t limbs = limbs_of(r, term.k);
        work.count++;
        all_limbs += limbs;
        r->negatives += mpz_sgn(term.k) < 0;
        r->suspect |= mpz_size(term.k) > px_limbs_for(PX_MAX_SCALAR_BITS);
        if (limbs > longest || (limbs == longest && sampled < SAMPLED_SCALARS)) {
            sampled = limbs > longest ? 1 : sampled + 1;
            longest = limbs;
            work.bits = PX_MAX(work.bits, px_bit_length(term.k));
        }
    }
    work.bits = mpz_sgn(r->points) ? PX_MIN(work.bits, px_bit_length(r->points)) : work.bits;
    work.mean_bits = PX_MIN((double)work.bits,
                            GMP_NUMB_BITS * (double)all_limbs / (double)PX_MAX(work.count, 1));
    r->call.form.scalar_limbs = PX_MAX(longest, 1);
    r->call.work = work;
}

/* |x| < bound, usually decided by the lengths or the top limbs. */
static inline bool is_below(mpz_srcptr x, mpz_srcptr bound) {
    const size_t n = mpz_size(bound);
    return mpz_size(x) < n || (mpz_size(x) == n && x->_mp_d[n - 1] < bound->_mp_d[n - 1]) ||
           mpz_cmpabs(x, bound) < 0;
}

static bool is_canonical(const px_domain *domain, mpz_srcptr x) {
    return mpz_sgn(x) >= 0 &&
           (domain->kind == PX_BINARY_CURVE ? px_bit_length(x) <= px_domain_bits(domain)
                                            : is_below(x, domain->modulus));
}

static void pack_power(reader *r, mp_limb_t *flat, px_term *term) {
    const px_domain *domain = r->source.domain;
    r->suspect |= mpz_size(term->x) > px_limbs_for(PX_MAX_BITS);
    if (!is_canonical(domain, term->x)) {
        mpz_mod(r->call.value.x, term->x, domain->modulus);
        term->x = r->call.value.x;
    }
    if (mpz_sgn(term->k) < 0 && r->class.positive && mpz_cmp_ui(domain->modulus, 1) > 0) {
        if (!mpz_invert(r->call.value.x, term->x, domain->modulus)) {
            r->suspect = true;
            mpz_set_ui(r->call.value.x, 0);
        }
        term->x = r->call.value.x;
    }
    px_put_limbs(flat, r->value_limbs, term->x);
}

/* False, with infinity in its place, if the point is infinity or out of range. */
static bool pack_point(reader *r, mp_limb_t *flat, px_term *term) {
    const px_domain *curve = r->source.domain;
    const size_t n = r->value_limbs;
    if (term->infinity || !is_canonical(curve, term->x) || !is_canonical(curve, term->y)) {
        r->suspect |= !term->infinity;
        memset(flat, 0, 2 * n * sizeof *flat);
        flat[2 * n] = 1;
        return false;
    }
    px_put_limbs(flat, n, term->x);
    px_put_limbs(flat + n, n + 1, term->y);
    if (mpz_sgn(term->k) < 0 && curve->kind == PX_BINARY_CURVE) {
        mpn_xor_n(flat + n, flat + n, flat, (mp_size_t)n);
    } else if (mpz_sgn(term->k) < 0 && mpz_sgn(term->y) != 0) {
        mpn_sub_n(flat + n, mpz_limbs_read(curve->modulus), flat + n, (mp_size_t)n);
    }
    if (mpz_sgn(r->points) && !is_below(term->k, r->points)) {
        mpz_tdiv_r(r->k, term->k, r->points);
        term->k = r->k;
    }
    return true;
}

static void pack(px_msm_call *call, mp_limb_t *records, size_t count) {
    reader *r = (reader *)call;
    const size_t flat_limbs = call->form.flat_limbs;
    const size_t scalar_limbs = call->form.scalar_limbs + 1;
    while (count > 0) {
        px_term term = term_at(r, r->next++);
        if (!is_in_class(r, &term)) {
            continue;
        }
        if (r->source.domain->kind == PX_RESIDUES) {
            pack_power(r, records, &term);
        } else if (!pack_point(r, records, &term)) {
            mpz_set_ui(r->k, 0);
            term.k = r->k;
        }
        px_put_limbs(records + flat_limbs, scalar_limbs, term.k);
        records += flat_limbs + scalar_limbs;
        count--;
    }
}

/* Adds the terms of the signs that are selected. Records are as long as the longest scalar, so any
 * that are far above the mean wait for a later class. */
static bool sum_by_length(reader *r, px_error *error) {
    for (term_class class = r->class;; select_class(r, class)) {
        const size_t most = 4 * px_limbs_for((size_t)r->call.work.mean_bits + 1);
        const bool uneven = r->call.form.scalar_limbs > most;
        if (uneven) {
            select_class(r, (term_class){class.fewest_limbs, most, class.positive, class.negative});
        }
        const bool ok =
            !r->suspect &&
            (r->source.selection ? px_selection_run(r->source.selection, &r->call, 1, 1, error)
                                 : px_cache_run(r->solver, &px_msm_executor, &r->problem->method,
                                                &r->call.work, &r->call, error));
        /* Bad input is the method's fault until a term has been packed. */
        r->suspect |= !ok && r->next > 0 && error->status == PX_BAD_INPUT;
        if (!ok || r->suspect || !uneven) {
            return ok && !r->suspect;
        }
        class.fewest_limbs = most + 1;
    }
}

void px_msm_start(px_value *total, const px_domain *domain) {
    total->infinity = domain->kind != PX_RESIDUES;
    mpz_set_ui(total->x, !total->infinity && mpz_cmp_ui(domain->modulus, 1) > 0);
    mpz_set_ui(total->y, 0);
}

static bool sum_all(reader *r, px_error *error) {
    const px_domain *domain = r->source.domain;
    const size_t fewest = r->source.skips_zeros;
    px_value *total = r->call.total;
    px_msm_start(total, domain);
    select_class(r, (term_class){fewest, SIZE_MAX, .positive = true, .negative = true});
    if (domain->kind == PX_RESIDUES && mpz_sgn(total->x) && r->negatives > MOST_INVERSIONS) {
        select_class(r, (term_class){0, SIZE_MAX, .negative = true});
        if (!sum_by_length(r, error)) {
            return false;
        }
        r->suspect = !mpz_invert(total->x, total->x, domain->modulus);
        select_class(r, (term_class){fewest, SIZE_MAX, .positive = true});
    }
    return sum_by_length(r, error);
}

/* Sets the error to that of the first bad term. */
static void blame(const reader *r, px_error *error) {
    for (size_t i = 0; i < r->problem->terms && px_loop_goes_on(r->solver, i, error); i++) {
        const px_request view = px_view_term(&r->source, i);
        if (!r->problem->workload->check(&view, error)) {
            px_blame_member(error, "term", i);
            return;
        }
    }
    if (px_solver_goes_on(r->solver, error)) {
        px_error_set(error, PX_WRONG, "two checks of the terms disagree; run `parexp-mpi check`");
    }
}

bool px_msm_solve_one(px_solver *solver, px_value *result, const px_problem *problem,
                      px_term_source source, px_error *error) {
    if (source.prepared) {
        return px_prepared_sum(source.prepared, result, source, problem->terms, error);
    }
    const px_domain *domain = source.domain;
    if (domain->kind == PX_RESIDUES && !px_check_modulus(&(px_request){.domain = domain}, error)) {
        return false;
    }
    reader r = {{.form.flat_limbs = px_flat_limbs(domain), .pack = pack, result},
                solver,
                problem,
                source,
                .value_limbs = px_limbs_for(px_domain_bits(domain))};
    mpz_inits(r.points, r.k, NULL);
    px_value_init(&r.call.value);
    px_scalar_modulus(r.points, domain);
    const bool ok = sum_all(&r, error);
    if (r.suspect) {
        blame(&r, error);
    }
    px_value_clear(&r.call.value);
    mpz_clears(r.points, r.k, NULL);
    /* Only now are the points known to be on the curve. */
    const px_point_list points = {problem->terms, &source, px_view_term, .unit = "term"};
    return ok && (problem->checked || !px_checks_subgroup(domain) ||
                  px_check_subgroup(solver, &problem->method, &points, error));
}
