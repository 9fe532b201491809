/* The limits that the manual states. Input past them is refused before memory is taken. */
#ifndef PX_LIMITS_H
#define PX_LIMITS_H

#include <stddef.h>

#define PX_VERSION "0.2.0"

enum {
    PX_MAX_BITS = 1048576,     /* of a modulus, a base or a factor */
    PX_MAX_CURVE_BITS = 16384, /* of a curve's field */
    PX_MAX_RANKS = 65536,
    PX_MAX_THREADS = 64,
    PX_MAX_WINDOW = 12,
    PX_MAX_ARITY = 16,
    PX_MAX_BATCH = 65536,         /* requests in one timed sample */
    PX_MAX_TIMED_TERMS = 1 << 22, /* in one timed sample */
    PX_MAX_PRIMES = 64,           /* in the modulus of a timed case */
    PX_MAX_ROUNDS = 100000000,
    PX_MAX_TABLE_MIB = 1 << 24,
    PX_NAME_SIZE = 64, /* of a schedule's, kernel's or curve's name, with its terminator */
    PX_CACHE_LINE = 64
};

#define PX_MAX_SCALAR_BITS ((size_t)1 << 31) /* of an exponent or a scalar */

/* The least and the most of bench's --precision and --seconds. */
#define PX_PRECISION_RANGE 1e-9, 0.99
#define PX_SECONDS_RANGE 1e-6, 1e7

#endif
