#include "io/curve/curves.h"

#include <string.h>
#include <unistd.h>

#include "arith/curve/curve.h"
#include "io/curve/point.h"
#include "io/curve/settings.h"
#include "io/files.h"
#include "io/number.h"

enum {
    NAME,
    FORM,
    FIELD,
    BITS,
    P,
    POLYNOMIAL,
    EXPONENTS,
    A,
    B,
    GX,
    GY,
    GENERATOR,
    ORDER,
    COFACTOR,
    KEYS
};

typedef struct {
    px_setting items[KEYS];
    bool hex;
    px_error *error;
} curve_file;

static bool has(const curve_file *file, int key) {
    return file->items[key].value.length > 0;
}

static char *value_of(const curve_file *file, int key) {
    return px_trim(file->items[key].value.data);
}

/* Says where the failure lies, and evaluates to false. */
static bool blame(const curve_file *file, int key) {
    return px_blame(file->error, "line %zu (%s)", file->items[key].line, file->items[key].keys[0]);
}

/* OpenSSL lists a small value both ways, as in "7 (0x7)". */
static char *preferred_form(char *text) {
    char *second = strstr(text, " (0x");
    char *last = text + strlen(text) - 1;
    if (!second || *last != ')') {
        return text;
    }
    *last = '\0';
    return second + 2;
}

static bool read_number(mpz_t r, const curve_file *file, int key) {
    if (!has(file, key)) {
        return px_bad_input(file->error,
                            "the curve has no '%s'; a curve file needs p (or "
                            "polynomial), a and b, and gx with gy for a generator",
                            file->items[key].keys[0]);
    }
    return px_number_parse(r, preferred_form(value_of(file, key)),
                           file->hex && !file->items[key].decimal, file->error) ||
           blame(file, key);
}

static bool read_exponents(mpz_t polynomial, const curve_file *file) {
    char *rest = value_of(file, EXPONENTS);
    for (const char *item; (item = strtok_r(rest, ", \t", &rest));) {
        int64_t exponent = 0;
        if (!px_integer_parse(&exponent, item, 0, PX_MAX_CURVE_BITS, file->error)) {
            return blame(file, EXPONENTS);
        }
        mpz_setbit(polynomial, exponent);
    }
    return true;
}

static bool read_polynomial(mpz_t polynomial, const curve_file *file) {
    if (!has(file, EXPONENTS)) {
        return read_number(polynomial, file, has(file, P) ? P : POLYNOMIAL);
    }
    bool ok = read_exponents(polynomial, file);
    if (ok && has(file, POLYNOMIAL)) {
        PX_INTEGERS(stated);
        ok = read_number(stated, file, POLYNOMIAL) &&
             (mpz_cmp(stated, polynomial) == 0 ||
              px_bad_input(file->error, "they differ from 'polynomial'; correct or remove one") ||
              blame(file, EXPONENTS));
    }
    return ok;
}

static bool read_field(px_domain *curve, const curve_file *file) {
    const bool polynomial = has(file, POLYNOMIAL) || has(file, EXPONENTS);
    const char *usual = polynomial ? "binary" : "prime";
    const char *field = has(file, FIELD) ? value_of(file, FIELD) : usual;
    if (polynomial && has(file, P)) {
        return px_bad_input(file->error, "the curve has a polynomial too; keep p for a prime "
                                         "field, or the polynomial for a binary one") ||
               blame(file, P);
    }
    if (px_same_word(field, "binary") || px_same_word(field, "characteristic-two-field")) {
        curve->kind = PX_BINARY_CURVE;
        return read_polynomial(curve->modulus, file);
    }
    if (px_same_word(field, "prime") || px_same_word(field, "prime-field")) {
        curve->kind = PX_PRIME_CURVE;
        return read_number(curve->modulus, file, P);
    }
    return px_bad_input(file->error, "'%s' is no kind of field; write prime or binary",
                        px_excerpt(field).text) ||
           blame(file, FIELD);
}

static bool check_bits(const px_domain *curve, const curve_file *file) {
    int64_t bits = 0;
    return !has(file, BITS) ||
           (px_integer_parse(&bits, value_of(file, BITS), 1, PX_MAX_CURVE_BITS, file->error) &&
            ((size_t)bits == px_domain_bits(curve) ||
             px_bad_input(file->error, "the field has %zu bits, not %d; correct one of the two",
                          px_domain_bits(curve), (int)bits))) ||
           blame(file, BITS);
}

/* Decoding octets takes a curve that is known to be sound. */
static bool read_generator(px_domain *curve, const curve_file *file) {
    const bool coordinates = has(file, GX) || has(file, GY);
    curve->has_generator = coordinates;
    if (coordinates && !(read_number(curve->gx, file, GX) && read_number(curve->gy, file, GY))) {
        return false;
    }
    if (!has(file, GENERATOR)) {
        return true;
    }
    if (!px_curve_validate(curve, file->error)) {
        return false;
    }
    PX_VALUE(point);
    curve->has_generator =
        px_point_parse(&point, curve, value_of(file, GENERATOR), file->hex, file->error) &&
        (!point.infinity ||
         px_bad_input(file->error, "infinity generates nothing; give a point")) &&
        (!coordinates || (mpz_cmp(point.x, curve->gx) == 0 && mpz_cmp(point.y, curve->gy) == 0) ||
         px_bad_input(file->error, "it differs from gx and gy; correct or remove it"));
    mpz_swap(curve->gx, point.x);
    mpz_swap(curve->gy, point.y);
    return curve->has_generator || blame(file, GENERATOR);
}

/* A Montgomery curve has coefficients named A and B too. */
static bool check_form(const curve_file *file) {
    const char *form = has(file, FORM) ? value_of(file, FORM) : "";
    return !(strcasestr(form, "montgomery") || strcasestr(form, "edwards")) ||
           strcasestr(form, "weierstrass") ||
           px_bad_input(file->error,
                        "parexp does not compute on the form '%s'; give the curve's "
                        "short Weierstrass form",
                        px_excerpt(form).text) ||
           blame(file, FORM);
}

static bool read_parameters(px_domain *curve, const curve_file *file) {
    return check_form(file) && read_field(curve, file) && read_number(curve->a, file, A) &&
           read_number(curve->b, file, B) && check_bits(curve, file) &&
           read_generator(curve, file) &&
           (!has(file, ORDER) || read_number(curve->order, file, ORDER)) &&
           (!has(file, COFACTOR) || read_number(curve->cofactor, file, COFACTOR)) &&
           px_curve_validate(curve, file->error);
}

/* The name stays as it was typed, but for control characters, bytes that are not UTF-8, and its
 * length. It never passes for another, standard curve. */
static void name_curve(px_domain *curve, const char *name) {
    static const char suffix[] = "-custom";
    int length = (int)strnlen(name, sizeof curve->name - sizeof suffix);
    while (length > 1 && (name[length] & 0xc0) == 0x80) {
        length--; /* so as not to cut a UTF-8 character in two */
    }
    snprintf(curve->name, sizeof curve->name, "%.*s", length, name);
    for (unsigned char *c = (unsigned char *)curve->name; *c; c += PX_MAX(px_utf8_length(c), 1)) {
        if (*c < ' ' || (*c >= 0x7f && !px_utf8_length(c))) {
            *c = '-';
        }
    }
    px_error unknown = {0};
    PX_DOMAIN(standard);
    if (px_curve_lookup(&standard, curve->name, 0, &unknown) &&
        px_domain_compare(curve, &standard) != 0) {
        memcpy(curve->name + length, suffix, sizeof suffix);
    }
}

bool px_curve_read(px_domain *curve, FILE *stream, const char *name, bool hex, px_error *error) {
    curve_file file = {
        .items =
            {
                [NAME] = {.keys = {"name"}},
                [FORM] = {.keys = {"form"}},
                [FIELD] = {.keys = {"field", "field type"}},
                [BITS] = {.keys = {"bits"}},
                [P] = {.keys = {"p", "prime", "modulus"}},
                [POLYNOMIAL] = {.keys = {"polynomial"}},
                [EXPONENTS] = {.keys = {"polynomial_exponents"}},
                [A] = {.keys = {"a"}},
                [B] = {.keys = {"b"}},
                [GX] = {.keys = {"gx"}},
                [GY] = {.keys = {"gy"}},
                [GENERATOR] = {.keys = {"generator", "generator (uncompressed)",
                                        "generator (compressed)"}},
                [ORDER] = {.keys = {"order", "n"}},
                [COFACTOR] = {.keys = {"cofactor", "h"}},
            },
        .hex = hex,
        .error = error,
    };
    PX_AT_EXIT(px_settings_free) px_settings settings = {.items = file.items, .count = KEYS};
    const bool ok = px_settings_read(&settings, stream, error) && read_parameters(curve, &file);
    if (ok) {
        const char *stated = has(&file, NAME) ? value_of(&file, NAME) : settings.title;
        name_curve(curve, *stated ? stated : name);
    }
    return ok;
}

bool px_curve_load(px_domain *curve, const char *path, bool hex, px_error *error) {
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const int length = strcmp(path, "-") == 0 ? 0 : (int)strcspn(file, ".");
    char stem[PX_NAME_SIZE];
    snprintf(stem, sizeof stem, "%.*s", length, file);
    PX_FILE stream = px_file_open(path, error);
    return (stream && px_curve_read(curve, stream, length ? stem : "custom", hex, error)) ||
           px_blame(error, "%s", px_file_label(path));
}

bool px_curve_find(px_domain *curve, const char *text, const px_notation *notation,
                   px_error *error) {
    if (!*text) {
        return px_bad_input(error, "no curve is named; write a name such as secp256r1");
    }
    if (px_curve_lookup(curve, px_excerpt(text).text, notation->seed, error)) {
        return true;
    }
    const bool path = !notation->names_only && (strpbrk(text, "/.") || access(text, F_OK) == 0);
    return path && px_curve_load(curve, text, notation->hex, error);
}

bool px_subgroup_parse(px_subgroup *r, const char *word, px_error *error) {
    const int found = word ? px_find_word(word, px_subgroup_words) : 0;
    *r = (px_subgroup)PX_MAX(found, 0);
    return found >= 0 ||
           px_bad_input(error, "the subgroup '%s' is unknown; write check, assume or any",
                        px_excerpt(word).text);
}

bool px_curve_generator(px_value *point, const px_domain *curve, px_error *error) {
    mpz_set(point->x, curve->gx);
    mpz_set(point->y, curve->gy);
    point->infinity = false;
    return curve->has_generator ||
           px_bad_input(error,
                        "the curve %s has no generator; give a point, or gx and gy in its "
                        "file",
                        curve->name);
}
