/* Recodings: how a scalar becomes digits, and how those are evaluated in a group. */
#ifndef PX_RECODE_H
#define PX_RECODE_H

#include "arith/group/group.h"
#include "arith/recode/bits.h"

/* value * 2^position, on the base or on its twist. The value is odd. */
typedef struct {
    uint32_t position;
    int16_t value;
    bool twisted;
} px_digit;

/* A number of exactly `length` bits, followed by at least one zero limb. */
typedef struct {
    const mp_limb_t *limbs;
    size_t length;
} px_bits;

static inline int px_bit(px_bits k, size_t position) {
    return position < k.length && px_bit_at(k.limbs, position);
}

typedef struct px_multiplier px_multiplier;

typedef struct {
    const char *name;
    const char *summary;
    bool is_signed;  /* needs the group's `neg` */
    bool ladder;     /* needs its `ladder` */
    bool splits;     /* needs its `split`: two scalars of half the length */
    bool automatic;  /* `auto` considers it */
    size_t max_bits; /* of a scalar; 0 for no limit of its own */
    /* The narrowest width; 0 if it has none to choose. At that width every digit is 1 or -1, and
     * each further bit doubles the table. */
    int min_window;
    int only_window; /* without a width to choose: the one that `digits` gets, if it reads any */
    /* Without a width: additions per bit. With one they are 1 / (width + 1). */
    double density;
    double doublings; /* per bit, where not 1 */
    /* One of these two. `digits` writes at most length + 2 digits, by rising position up to
     * length, and counts them. `multiply` sets r = k * base for k > 0 and a prepared base. */
    size_t (*digits)(px_digit *digits, px_bits k, int window);
    void (*multiply)(px_multiplier *multiplier, mp_limb_t *r, const mp_limb_t *base, px_bits k);
} px_recoding;

extern const px_recoding px_recodings[]; /* ends with a NULL name */

const px_recoding *px_recoding_find(const char *name);
bool px_recoding_fits(const px_recoding *recoding, const px_group *group);

/* The odd multiples that digits of this width need. */
static inline size_t px_table_entries(const px_recoding *recoding, int window) {
    return recoding->min_window ? (size_t)1 << (window - recoding->min_window) : 1;
}

size_t px_window_digits(px_digit *digits, px_bits k, int window);
size_t px_wnaf_digits(px_digit *digits, px_bits k, int window);
size_t px_wmof_digits(px_digit *digits, px_bits k, int window);
size_t px_complementary_digits(px_digit *digits, px_bits k, int window);
void px_jsf_multiply(px_multiplier *multiplier, mp_limb_t *r, const mp_limb_t *base, px_bits k);
void px_dbns_multiply(px_multiplier *multiplier, mp_limb_t *r, const mp_limb_t *base, px_bits k);

#endif
