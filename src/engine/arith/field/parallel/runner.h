/* A field that multiplies by carrying out task maps. It holds x as x * B^h mod P, fully reduced. */
#ifndef PX_RUNNER_H
#define PX_RUNNER_H

#include "arith/field/parallel/map.h"

/* The modulus is odd and at least 3. Without a team, one thread takes every step. The field
 * encodes and decodes on the calling thread, so only a product wakes the team. */
px_field *px_runner_create(px_drawing *draw, const mpz_t modulus, px_team *team, int arity,
                           px_error *error);

#endif
