/* From a name to a curve. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "curve/curve.h"
#include "curve/equation.h"

static const char random_prefix[] = "random:";

/* Every rank searches for the prime, which takes seconds at the upper limit. */
enum { MIN_RANDOM_BITS = 32, MAX_RANDOM_BITS = 4096 };

static void set_named(px_domain *curve, const px_named_curve *named) {
    curve->kind = named->kind;
    (void)snprintf(curve->name, sizeof curve->name, "%s", named->name);
    curve->has_generator = true;
    mpz_set_str(curve->modulus, named->modulus, 16);
    mpz_set_str(curve->a, named->a, 16);
    mpz_set_str(curve->b, named->b, 16);
    mpz_set_str(curve->gx, named->gx, 16);
    mpz_set_str(curve->gy, named->gy, 16);
    mpz_set_str(curve->order, named->order, 16);
    mpz_set_str(curve->cofactor, named->cofactor, 16);
}

/* Draws p, a and the point; b is whatever puts the point on the curve. */
static void set_random(px_domain *curve, size_t bits, uint64_t seed) {
    px_rng rng = px_rng_make(seed, bits);
    curve->kind = PX_PRIME_CURVE;
    (void)snprintf(curve->name, sizeof curve->name, "%s%zu", random_prefix, bits);
    curve->has_generator = true;
    do {
        px_rng_exact_bits(curve->modulus, &rng, bits);
        mpz_nextprime(curve->modulus, curve->modulus);
    } while (px_bit_length(curve->modulus) != bits);
    mpz_t residual;
    mpz_init(residual);
    do {
        px_rng_below(curve->a, &rng, curve->modulus);
        px_rng_below(curve->gx, &rng, curve->modulus);
        px_rng_below(curve->gy, &rng, curve->modulus);
        mpz_set_ui(curve->b, 0);
        px_curve_residual(residual, curve, curve->gx, curve->gy);
        mpz_set(curve->b, residual);
    } while (px_curve_is_singular(curve));
    mpz_clear(residual);
    mpz_set_ui(curve->order, 0);
    mpz_set_ui(curve->cofactor, 0);
}

static bool lookup_random(px_domain *curve, const char *digits, uint64_t seed, px_error *error) {
    const bool decimal = digits[strspn(digits, "0123456789")] == '\0';
    const unsigned long bits = decimal ? strtoul(digits, NULL, 10) : 0;
    if (bits < MIN_RANDOM_BITS || bits > MAX_RANDOM_BITS) {
        return px_bad_input(error,
                            "random:BITS takes %d to %d bits, not '%.40s'; give a curve of "
                            "another size in a file",
                            MIN_RANDOM_BITS, MAX_RANDOM_BITS, digits);
    }
    set_random(curve, bits, seed);
    return true;
}

static bool answers_to(const px_named_curve *named, px_suggestion *suggestion) {
    const char *name = named->name;
    for (size_t i = 0; name; name = named->aliases[i++]) {
        if (strcasecmp(name, suggestion->typed) == 0) {
            return true;
        }
        px_suggest(suggestion, name);
    }
    return false;
}

bool px_curve_lookup(px_domain *curve, const char *name, uint64_t seed, px_error *error) {
    if (strncasecmp(name, random_prefix, strlen(random_prefix)) == 0) {
        return lookup_random(curve, name + strlen(random_prefix), seed, error);
    }
    px_suggestion suggestion = {.typed = name};
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (answers_to(named, &suggestion)) {
            set_named(curve, named);
            return true;
        }
    }
    px_suggest(&suggestion, "random:BITS");
    return px_bad_input(error, "unknown curve '%.80s'; did you mean %s? See `parexp-mpi list`",
                        name, suggestion.nearest);
}
