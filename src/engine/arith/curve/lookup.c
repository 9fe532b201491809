/* From a name to a curve. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "arith/curve/curve.h"
#include "arith/curve/equation.h"
#include "base/primes.h"
#include "base/suggest.h"

static const char random_prefix[] = "random:";

/* Every rank searches for the prime, which takes seconds at the upper limit. */
enum { MIN_RANDOM_BITS = 32, MAX_RANDOM_BITS = 4096 };

static void set_parameters(px_domain *curve, const px_named_curve *named) {
    curve->kind = px_named_kind(named);
    curve->has_generator = true;
    mpz_set_str(curve->modulus, named->p ? named->p : "1", 16);
    for (size_t i = 0; i < PX_COUNT(named->exponents); i++) {
        mpz_setbit(curve->modulus, named->exponents[i]);
    }
    mpz_set_str(curve->a, named->a, 16);
    mpz_mod(curve->a, curve->a, curve->modulus);
    mpz_set_str(curve->b, named->b, 16);
    mpz_set_str(curve->gx, named->gx, 16);
    mpz_set_str(curve->gy, named->gy, 16);
    mpz_set_str(curve->order, named->order, 16);
    /* The order is above 4 sqrt(q), so by Hasse's bound the cofactor is q / order, rounded. */
    px_gf_size(curve->cofactor, curve);
    mpz_mul_2exp(curve->cofactor, curve->cofactor, 1);
    mpz_fdiv_q(curve->cofactor, curve->cofactor, curve->order);
    mpz_cdiv_q_2exp(curve->cofactor, curve->cofactor, 1);
}

static void set_twist(px_domain *curve, const px_named_curve *named) {
    px_curve_lookup(curve, named->twist_of, 0, &(px_error){0});
    PX_INTEGERS(z);
    mpz_set_str(z, named->z, 16);
    const mpz_ptr numbers[] = {curve->gx, curve->gy, curve->a, curve->b};
    const int weights[] = {2, 3, 4, 6};
    for (size_t i = 0; i < PX_COUNT(numbers); i++) {
        for (int power = 0; power < weights[i]; power++) {
            px_gf_multiply(numbers[i], curve, numbers[i], z);
        }
    }
}

/* Draws p, a and the point; b = y^2 - (x^2 + a) x puts the point on the curve. */
static void set_random(px_domain *curve, size_t bits, uint64_t seed) {
    px_rng rng = px_rng_make(seed, bits);
    curve->kind = PX_PRIME_CURVE;
    (void)snprintf(curve->name, sizeof curve->name, "%s%zu", random_prefix, bits);
    curve->has_generator = true;
    do {
        px_rng_exact_bits(curve->modulus, &rng, bits);
        do {
            mpz_add_ui(curve->modulus, curve->modulus, mpz_odd_p(curve->modulus) ? 2 : 1);
        } while (!px_is_prime(curve->modulus, px_curve_cancel) &&
                 !px_is_cancelled(px_curve_cancel));
    } while (px_bit_length(curve->modulus) != bits);
    do {
        px_rng_below(curve->a, &rng, curve->modulus);
        px_rng_below(curve->gx, &rng, curve->modulus);
        px_rng_below(curve->gy, &rng, curve->modulus);
        mpz_mul(curve->b, curve->gx, curve->gx);
        mpz_add(curve->b, curve->b, curve->a);
        mpz_mul(curve->b, curve->b, curve->gx);
        mpz_neg(curve->b, curve->b);
        mpz_addmul(curve->b, curve->gy, curve->gy);
        mpz_mod(curve->b, curve->b, curve->modulus);
    } while (px_curve_is_singular(curve));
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

/* A name in lower case and without separators, and with one spelling for each family's prefix. */
typedef struct {
    char text[PX_NAME_SIZE];
} name_key;

static name_key key_of(const char *name) {
    static const char *const prefixes[][2] = {
        {"nist", ""},      {"brainpoolp", "brainpool"}, {"ansix9p", "secp"},   {"ansix9t", "sect"},
        {"ansip", "secp"}, {"ansit", "sect"},           {"wapwsgidmecid", ""},
    };
    name_key key = {{0}};
    for (size_t length = 0; *name && length + 1 < sizeof key.text; name++) {
        if (!strchr(" -_", *name)) {
            key.text[length++] = *name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name;
        }
    }
    for (size_t i = 0; i < PX_COUNT(prefixes); i++) {
        const size_t length = strlen(prefixes[i][0]);
        if (strncmp(key.text, prefixes[i][0], length) == 0) {
            name_key respelled;
            (void)snprintf(respelled.text, sizeof respelled.text, "%s%s", prefixes[i][1],
                           key.text + length);
            return respelled;
        }
    }
    return key;
}

static bool has_key(const char *name, const name_key *key) {
    return strcmp(key_of(name).text, key->text) == 0;
}

/* The key of the main name, for the names of python-ecdsa, JOSE and OpenSSL that follow no rule. */
static name_key main_key(const char *name) {
    static const char *const synonyms[][2] = {
        {"NIST192p", "secp192r1"},     {"NIST224p", "secp224r1"},     {"NIST256p", "secp256r1"},
        {"NIST384p", "secp384r1"},     {"NIST521p", "secp521r1"},     {"K-256", "secp256k1"},
        {"P-256K", "secp256k1"},       {"BP-256", "brainpoolP256r1"}, {"BP-384", "brainpoolP384r1"},
        {"BP-512", "brainpoolP512r1"}, {"wtls3", "sect163k1"},        {"wtls4", "sect113r1"},
        {"wtls6", "secp112r1"},        {"wtls7", "secp160r2"},        {"wtls10", "sect233k1"},
        {"wtls11", "sect233r1"},       {"wtls12", "secp224r1"},
    };
    const name_key key = key_of(name);
    for (size_t i = 0; i < PX_COUNT(synonyms); i++) {
        if (has_key(synonyms[i][0], &key)) {
            return key_of(synonyms[i][1]);
        }
    }
    return key;
}

/* The curve's main name for 0, then its aliases, then NULL. */
static const char *name_at(const px_named_curve *named, size_t index) {
    return index == 0 ? named->name : named->aliases[index - 1];
}

static const char *other_form(const name_key *key) {
    static const char *const forms[][2] = {
        {"Curve25519", "Montgomery"}, {"X25519", "Montgomery"},    {"Curve448", "Montgomery"},
        {"X448", "Montgomery"},       {"Ed25519", "Edwards"},      {"Edwards25519", "Edwards"},
        {"Ed448", "Edwards"},         {"Edwards448", "Edwards"},   {"E448", "Edwards"},
        {"E-521", "Edwards"},         {"ristretto255", "Edwards"}, {"Jubjub", "Edwards"},
        {"Baby Jubjub", "Edwards"},   {"FourQ", "Edwards"},
    };
    for (size_t i = 0; i < PX_COUNT(forms); i++) {
        if (has_key(forms[i][0], key)) {
            return forms[i][1];
        }
    }
    return NULL;
}

/* A name that differs by one letter belongs to another curve, so none is offered as the one meant.
 */
static bool refuse_name(const char *name, const name_key *key, px_error *error) {
    enum { NEAR = 2, SHOWN = 4 };
    const char *form = other_form(key);
    if (form) {
        return px_bad_input(error,
                            "'%.80s' is a curve in %s form, and parexp computes only on short "
                            "Weierstrass curves; give its Weierstrass form with --curve-file, and "
                            "map the points to that form",
                            name, form);
    }
    char others[SHOWN * PX_NAME_SIZE] = "";
    size_t shown = 0;
    for (size_t distance = 1; distance <= NEAR && !shown; distance++) {
        for (const px_named_curve *named = px_named_curves; named->name && shown < SHOWN; named++) {
            px_suggestion nearest = {.typed = name};
            for (size_t i = 0; name_at(named, i); i++) {
                px_suggest(&nearest, name_at(named, i));
            }
            if (nearest.distance == distance) {
                const size_t length = strlen(others);
                (void)snprintf(others + length, sizeof others - length, "%s%s",
                               shown++ ? ", " : ". Other curves, with similar names, are ",
                               nearest.nearest);
            }
        }
    }
    return px_bad_input(
        error,
        "unknown curve '%.80s'; `parexp-mpi list` shows the named ones, random:BITS "
        "draws one, and --curve-file takes the parameters of any other%s",
        name, others);
}

bool px_curve_lookup(px_domain *curve, const char *name, uint64_t seed, px_error *error) {
    if (strncasecmp(name, random_prefix, strlen(random_prefix)) == 0) {
        return lookup_random(curve, name + strlen(random_prefix), seed, error);
    }
    const name_key key = main_key(name);
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        for (size_t i = 0; name_at(named, i); i++) {
            if (has_key(name_at(named, i), &key)) {
                (named->twist_of ? set_twist : set_parameters)(curve, named);
                (void)snprintf(curve->name, sizeof curve->name, "%s", named->name);
                return true;
            }
        }
    }
    return refuse_name(name, &key, error);
}
