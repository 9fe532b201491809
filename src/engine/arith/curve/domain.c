#include "arith/curve/domain.h"

#include <string.h>

#include "base/special.h"

const char *const px_subgroup_words[] = {"any", "check", "assume", NULL};

void px_domain_init(px_domain *d) {
    *d = (px_domain){.kind = PX_RESIDUES};
    mpz_inits(PX_DOMAIN_NUMBERS(d), NULL);
}

void px_domain_clear(px_domain *d) {
    mpz_clears(PX_DOMAIN_NUMBERS(d), NULL);
}

void px_domain_set(px_domain *r, const px_domain *domain) {
    const mpz_srcptr numbers[] = {PX_DOMAIN_NUMBERS(domain), NULL};
    memmove(r, domain, offsetof(px_domain, modulus));
    for (size_t i = 0; numbers[i]; i++) {
        mpz_set(((mpz_ptr[]){PX_DOMAIN_NUMBERS(r)})[i], numbers[i]);
    }
}

int px_domain_compare(const px_domain *a, const px_domain *b) {
    int order = (int)a->kind - (int)b->kind;
    order = order ? order : mpz_cmp(a->modulus, b->modulus);
    order = order ? order : mpz_cmp(a->a, b->a);
    return order ? order : mpz_cmp(a->b, b->b);
}

int px_compare_groups(const px_domain *a, const px_domain *b) {
    int order = px_domain_compare(a, b);
    order = order ? order : mpz_cmp(a->order, b->order);
    order = order ? order : (int)a->subgroup - (int)b->subgroup;
    return order ? order : mpz_cmp(a->cofactor, b->cofactor);
}

/* An even modulus is split into an odd part and a power of two, whose sizes set the cost. */
static size_t limbs_of_twos(const mpz_t modulus) {
    return mpz_odd_p(modulus) ? 0 : px_limbs_for(mpz_scan1(modulus, 0));
}

/* A special form sets the cost by the sign of c, and by the size of k and c. */
static int class_of_form(const mpz_t modulus) {
    const px_special_form form = px_special_form_of(modulus);
    const long product = (long)form.k * form.c;
    return product > 0   ? __builtin_clzl(product) / 4
           : product < 0 ? -__builtin_clzl(-product) / 4
                         : 0;
}

int px_compare_sizes(const px_domain *a, const px_domain *b) {
    int order = (int)a->kind - (int)b->kind;
    order = order ? order : (int)mpz_size(a->modulus) - (int)mpz_size(b->modulus);
    order = order ? order : class_of_form(a->modulus) - class_of_form(b->modulus);
    return order ? order : (int)limbs_of_twos(a->modulus) - (int)limbs_of_twos(b->modulus);
}

void px_domain_view(px_domain *r, const mpz_t modulus) {
    static mp_limb_t limb; /* never written */
    const mpz_t zero = MPZ_ROINIT_N(&limb, 0);
    *r = (px_domain){
        PX_RESIDUES, .modulus = {*modulus}, {*zero}, {*zero}, {*zero}, {*zero}, {*zero}, {*zero}};
}

size_t px_domain_bits(const px_domain *domain) {
    return px_bit_length(domain->modulus) - (domain->kind == PX_BINARY_CURVE);
}

size_t px_scalar_bits(const px_domain *domain) {
    return mpz_sgn(domain->order) ? px_bit_length(domain->order) : px_domain_bits(domain);
}

bool px_in_subgroup(const px_domain *domain) {
    return mpz_sgn(domain->order) && (domain->subgroup || mpz_cmp_ui(domain->cofactor, 1) == 0);
}

void px_scalar_modulus(mpz_t r, const px_domain *domain) {
    if (domain->subgroup) {
        mpz_set(r, domain->order);
    } else {
        mpz_mul(r, domain->order, domain->cofactor);
    }
}

void px_value_init(px_value *value) {
    mpz_inits(value->x, value->y, NULL);
    value->infinity = false;
}

void px_value_clear(px_value *value) {
    mpz_clears(value->x, value->y, NULL);
}

void px_value_set(px_value *r, const px_value *value) {
    mpz_set(r->x, value->x);
    mpz_set(r->y, value->y);
    r->infinity = value->infinity;
}

bool px_value_equal(const px_value *a, const px_value *b) {
    if (a->infinity || b->infinity) {
        return a->infinity == b->infinity;
    }
    return mpz_cmp(a->x, b->x) == 0 && mpz_cmp(a->y, b->y) == 0;
}

void px_request_init(px_request *request, const px_domain *domain) {
    request->domain = domain;
    px_value_init(&request->base);
    mpz_init(request->k);
}

void px_request_clear(px_request *request) {
    px_value_clear(&request->base);
    mpz_clear(request->k);
}

#define DEFINE_ALLOC(type, plural, ...)                                                            \
    static void clear_##plural(void *items) {                                                      \
        for (size_t i = 0; i < px_count_of(items); i++) {                                          \
            type##_clear((__typeof__(type) *)items + i);                                           \
        }                                                                                          \
    }                                                                                              \
    __typeof__(type) *px_alloc_##plural(size_t count) {                                            \
        __typeof__(type) *items = px_alloc(count, sizeof *items);                                  \
        for (size_t i = 0; items && i < count; i++) {                                              \
            type##_init(&items[i], ##__VA_ARGS__);                                                 \
        }                                                                                          \
        return px_on_free(items, clear_##plural);                                                  \
    }

DEFINE_ALLOC(px_domain, domains)
DEFINE_ALLOC(px_value, values)
DEFINE_ALLOC(px_request, requests, NULL)

size_t px_flat_limbs(const px_domain *domain) {
    const size_t n = px_limbs_for(px_domain_bits(domain));
    return domain->kind == PX_RESIDUES ? n : 2 * n + 1;
}

void px_flatten(mp_limb_t *flat, const px_domain *domain, const px_value *value) {
    const size_t n = px_limbs_for(px_domain_bits(domain));
    if (domain->kind == PX_RESIDUES) {
        px_limbs_from_mpz(flat, n, value->x);
    } else if (value->infinity) {
        memset(flat, 0, 2 * n * sizeof *flat);
        flat[2 * n] = 1;
    } else {
        px_limbs_from_mpz(flat, n, value->x);
        px_limbs_from_mpz(flat + n, n, value->y);
        flat[2 * n] = 0;
    }
}

void px_unflatten(px_value *value, const px_domain *domain, const mp_limb_t *flat) {
    const size_t n = px_limbs_for(px_domain_bits(domain));
    const bool point = domain->kind != PX_RESIDUES;
    px_limbs_to_mpz(value->x, flat, n);
    px_limbs_to_mpz(value->y, flat + n, point ? n : 0);
    value->infinity = point && flat[2 * n] != 0;
}
