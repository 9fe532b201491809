/* How modexp, kp and modmul print their results. */
#ifndef PX_FORMAT_H
#define PX_FORMAT_H

#include <stdio.h>

#include "arith/curve/domain.h"
#include "io/options.h"

typedef enum { PX_FORMAT_HEX, PX_FORMAT_DECIMAL, PX_FORMAT_FIXED, PX_FORMAT_SEC1 } px_format;

/* From --format or --decimal. */
bool px_arg_format(px_format *format, const px_args *args, px_error *error);

/* Prints a residue or point of the domain as one line. */
void px_print_value(FILE *out, const px_value *value, const px_domain *domain, px_format format);

#endif
