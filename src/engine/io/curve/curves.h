/* The curve that a user means: a name, a random one or a file of their own. */
#ifndef PX_CURVES_H
#define PX_CURVES_H

#include <stdint.h>

#include "arith/curve/domain.h"

typedef struct {
    bool hex;             /* unprefixed digits are hexadecimal */
    uint64_t seed;        /* of random:BITS */
    bool names_only;      /* no text is taken for a path */
    px_subgroup subgroup; /* for px_curve_restrict, which the functions below do not call */
} px_notation;

/* In all three, `curve` is freshly initialised, and comes back validated. */

/* A name, "random:BITS" or the path of a curve file. A name never means a file. */
bool px_curve_find(px_domain *curve, const char *text, const px_notation *notation,
                   px_error *error);
bool px_curve_load(px_domain *curve, const char *path, bool hex, px_error *error);
/* `name` serves if the text states none. Errors name the line, but not the file. */
bool px_curve_read(px_domain *curve, FILE *stream, const char *name, bool hex, px_error *error);

/* "check", "assume", or "any", for which NULL stands too. */
bool px_subgroup_parse(px_subgroup *r, const char *word, px_error *error);

/* Refuses a curve that has none. */
bool px_curve_generator(px_value *point, const px_domain *curve, px_error *error);

#endif
