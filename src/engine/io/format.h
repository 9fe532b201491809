/* Answers as text. */
#ifndef PX_FORMAT_H
#define PX_FORMAT_H

#include "arith/curve/domain.h"
#include "io/text.h"

/* In the forms that are for points, a residue is as in PX_FIXED. */
typedef enum { PX_HEX, PX_DECIMAL, PX_FIXED, PX_SEC1, PX_COMPRESSED, PX_EVM } px_format;

bool px_format_parse(px_format *format, const char *name, px_error *error);
/* Refuses a curve whose points have no such form. */
bool px_format_check(px_format format, const px_domain *domain, px_error *error);

/* Adds a canonical value, in a format that passed that check, and then the character `end` unless
 * it is 0. It allocates nothing but the string's growth, for numbers of up to 8,192 bits. */
bool px_value_write(px_string *out, const px_value *value, const px_domain *domain,
                    px_format format, char end, px_error *error);

#endif
