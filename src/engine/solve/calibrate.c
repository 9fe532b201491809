/* The costs of a group's operations. Each is the least of a few short, interleaved bursts, since
 * noise only ever adds time. */
#include "solve/calibrate.h"

#include <math.h>

#include "base/clock.h"
#include "base/rng.h"
#include "curve/curve.h"

enum { PASSES = 9, SMALL_TABLE = 2, LARGE_TABLE = 8, SHORT_LADDER = 4, LONG_LADDER = 28 };
static const double BURST_SECONDS = 6e-6;
static const double BUDGET_SECONDS = 1.5e-3;

typedef enum { DBL, ADD, ADD_PREPARED, PRODUCT, CONVERT, TABLE, LADDER } operation;

typedef struct {
    px_group *group;
    mp_limb_t *base, *a, *b, *spare, *table, *flat;
} fixture;

static double time_once(const fixture *f, operation what, size_t n) {
    px_group *group = f->group;
    const px_group_ops *ops = group->ops;
    const mp_limb_t scalar = 0x9e3779b97f4a7c15U >> (64 - PX_MIN(n, 64));
    const double start = px_now();
    if (what == DBL) {
        ops->dbl(group, f->a, f->a, n);
    } else if (what == PRODUCT) {
        px_field *field = px_residues_field(group);
        field->ops->mul(field, f->a, f->a, f->b, n);
    } else if (what == CONVERT) {
        ops->store(group, f->flat, f->a);
        ops->load(group, f->spare, f->flat);
    } else if (what == TABLE) {
        px_odd_multiples(group, f->table, f->base, n, f->spare);
        if (ops->leave_table) {
            ops->leave_table(group, f->table);
        }
    } else if (what == LADDER) {
        ops->ladder(group, f->spare, f->base, &scalar, n);
    } else {
        for (size_t i = 0; i < n; i++) {
            (what == ADD ? ops->add : ops->add_prepared)(group, f->a, f->a,
                                                         what == ADD ? f->b : f->base);
        }
    }
    return fmax(px_now() - start, 1e-9);
}

static void measure(px_costs *costs, const fixture *f, bool curve) {
    const double start = px_now();
    time_once(f, DBL, 1);
    const double one = time_once(f, DBL, 1);
    const size_t n = (size_t)fmin(64, fmax(one < 2e-5 ? 6 : 1, BURST_SECONDS / one));
    enum { LARGE = LADDER + 1, LONG };
    struct {
        operation what;
        size_t n; /* 0 leaves it out */
        double least;
    } bursts[] = {
        [DBL] = {DBL, n, 0},
        [ADD] = {ADD, n, 0},
        [ADD_PREPARED] = {ADD_PREPARED, curve ? n : 0, 0},
        [PRODUCT] = {PRODUCT, curve ? 0 : n, 0},
        [CONVERT] = {CONVERT, 1, 0},
        [TABLE] = {TABLE, curve ? SMALL_TABLE : 0, 0},
        [LADDER] = {LADDER, f->group->ops->ladder ? SHORT_LADDER : 0, 0},
        [LARGE] = {TABLE, curve ? LARGE_TABLE : 0, 0},
        [LONG] = {LADDER, f->group->ops->ladder ? LONG_LADDER : 0, 0},
    };
    for (int pass = 0; pass < PASSES && (pass == 0 || px_now() - start < BUDGET_SECONDS); pass++) {
        for (size_t i = 0; i < PX_COUNT(bursts); i++) {
            const double seconds = bursts[i].n ? time_once(f, bursts[i].what, bursts[i].n) : 0;
            bursts[i].least = pass == 0 ? seconds : fmin(bursts[i].least, seconds);
        }
    }
    costs->dbl = bursts[DBL].least / (double)n;
    costs->add = bursts[ADD].least / (double)n;
    costs->add_prepared = curve ? bursts[ADD_PREPARED].least / (double)n : costs->add;
    costs->product = bursts[PRODUCT].least / (double)n;
    costs->convert = bursts[CONVERT].least;
    costs->table_entry = costs->add;
    costs->table_fixed = costs->dbl - costs->add;
    if (curve) {
        /* The floors keep a disturbed difference from making anything look free. */
        const double entry =
            (bursts[LARGE].least - bursts[TABLE].least) / (LARGE_TABLE - SMALL_TABLE);
        const double step =
            (bursts[LONG].least - bursts[LADDER].least) / (LONG_LADDER - SHORT_LADDER);
        costs->table_entry = fmax(entry, costs->add_prepared / 2);
        costs->table_fixed = fmax(0, bursts[TABLE].least - SMALL_TABLE * costs->table_entry);
        costs->ladder_step = fmax(step, bursts[LONG].least / LONG_LADDER / 3);
    }
}

/* A typical value: operands like 0 and 1 would be timed too fast. */
static void flatten_sample(mp_limb_t *flat, const px_work *work) {
    const px_domain *domain = work->domain;
    px_value value;
    px_value_init(&value);
    if (domain->kind == PX_RESIDUES) {
        px_rng rng = px_rng_make(1, 0);
        px_rng_below(value.x, &rng, domain->modulus);
        mpz_setbit(value.x, 0);
        mpz_mod(value.x, value.x, domain->modulus);
    } else if (domain->has_generator) {
        mpz_set(value.x, domain->gx);
        mpz_set(value.y, domain->gy);
    } else if (work->sample) {
        px_value_set(&value, work->sample);
    } else {
        px_rng rng = px_rng_make(1, 0);
        px_point_random(&value, domain, &rng);
    }
    px_flatten(flat, domain, &value);
    px_value_clear(&value);
}

static bool measure_group(px_calibration *result, px_group *group, const px_work *work) {
    const size_t n = group->limbs;
    mp_limb_t *memory = px_alloc_limbs((4 + LARGE_TABLE) * n + px_flat_limbs(work->domain));
    if (!memory) {
        return false;
    }
    const fixture f = {group,
                       memory,
                       memory + n,
                       memory + 2 * n,
                       memory + 3 * n,
                       memory + 4 * n,
                       memory + (4 + LARGE_TABLE) * n};
    flatten_sample(f.flat, work);
    group->ops->load(group, f.base, f.flat);
    group->ops->dbl(group, f.b, f.base, 1);
    group->ops->add(group, f.a, f.b, f.base);
    measure(&result->costs, &f, work->domain->kind != PX_RESIDUES);
    px_free(memory);

    result->coords = group->coords;
    result->element_bytes = n * sizeof(mp_limb_t);
    result->split_bits = group->split_bits;
    for (size_t i = 0; px_recodings[i].name; i++) {
        result->recodings |= (uint64_t)px_recoding_fits(&px_recodings[i], group) << i;
    }
    return true;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    px_rng rng = {hash ^ word};
    return px_rng_next(&rng);
}

static void make_key(uint64_t key[4], const px_method *method, const px_domain *domain) {
    const mpz_srcptr numbers[] = {domain->modulus, domain->a, domain->b, domain->order};
    key[0] = domain->kind | (uint64_t)method->generic << 8 | (uint64_t)method->arity << 16;
    key[1] = px_limbs_for(px_domain_bits(domain));
    key[2] = key[3] = 0;
    if (domain->kind == PX_RESIDUES) {
        key[2] = px_limbs_for(mpz_scan1(domain->modulus, 0));
    }
    for (size_t i = 0; domain->kind != PX_RESIDUES && i < sizeof numbers / sizeof(mpz_srcptr);
         i++) {
        for (size_t j = 0; j <= mpz_size(numbers[i]); j++) {
            key[2] = mix(key[2], mpz_getlimbn(numbers[i], (mp_size_t)j));
        }
    }
    for (const char *c = method->coords; *c; c++) {
        key[3] = mix(key[3], (unsigned char)*c);
    }
}

const px_calibration *px_calibrate(px_solver *solver, const px_method *method, const px_work *work,
                                   const px_kernel *kernel, int team, px_error *error) {
    px_calibration draft = {.kernel = kernel, .team = team, .next = solver->calibrations};
    make_key(draft.key, method, work->domain);
    for (const px_calibration *known = solver->calibrations; known; known = known->next) {
        if (known->kernel == kernel && known->team == team &&
            memcmp(known->key, draft.key, sizeof draft.key) == 0) {
            return known;
        }
    }
    px_group_config config = {.kernel = kernel,
                              .field.arity = method->arity,
                              .coords = *method->coords ? method->coords : NULL,
                              .generic = method->generic};
    config.field.team = team > 1 ? px_solver_team(solver, team, error) : NULL;
    px_group *group =
        team == 1 || config.field.team ? px_group_create(work->domain, &config, error) : NULL;
    if (!group) {
        return NULL;
    }
    px_calibration *result = measure_group(&draft, group, work) ? px_alloc(1, sizeof draft) : NULL;
    px_group_destroy(group);
    px_solver_rest(solver);
    if (!result) {
        (void)px_no_memory(error);
        return NULL;
    }
    *result = draft;
    solver->calibrations = result;
    return result;
}
