/* Charges the calls of GMP and of the C library that a request can meet outside the kernels: its
 * checks, conversions, packing and CRT. */
#include <sched.h>
#include <string.h>

#include "bench/simulate/wrap.h"

/* Each rank looks its operation up once. `keyword` is `return` if the function has a value. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come in their own parentheses */
#define WRAP(keyword, type, function, name, parameters, arguments, units)                          \
    PX_WRAP(type, function) parameters {                                                           \
        static px_routine *operation;                                                              \
        keyword PX_CHARGE(operation ? operation : (operation = px_routine_named(name)), units,     \
                          PX_REAL(function) arguments);                                            \
    }

#define WRAP_VOID(function, ...) WRAP(, void, function, #function, __VA_ARGS__)
#define WRAP_VALUE(type, function, ...) WRAP(return, type, function, #function, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

#define WRAP_BINARY(function, units)                                                               \
    WRAP_VOID(function, (mpz_ptr r, mpz_srcptr a, mpz_srcptr b), (r, a, b), units)

/* The units are limbs, or products of limbs by the schoolbook method. */
static size_t longer(mpz_srcptr a, mpz_srcptr b) {
    return PX_MAX(mpz_size(a), mpz_size(b));
}

static size_t product(mpz_srcptr a, mpz_srcptr b) {
    return mpz_size(a) * mpz_size(b);
}

static size_t division(mpz_srcptr a, mpz_srcptr b) {
    return (longer(a, b) - mpz_size(b) + 1) * mpz_size(b);
}

WRAP_BINARY(mpz_add, longer(a, b))
WRAP_BINARY(mpz_sub, longer(a, b))
WRAP_BINARY(mpz_xor, longer(a, b))
WRAP_BINARY(mpz_mul, product(a, b))
WRAP_BINARY(mpz_addmul, product(a, b))
WRAP_BINARY(mpz_gcd, product(a, b))
WRAP_BINARY(mpz_mod, division(a, b))
WRAP_BINARY(mpz_tdiv_r, division(a, b))
WRAP_VALUE(int, mpz_divisible_p, (mpz_srcptr a, mpz_srcptr b), (a, b), division(a, b))
WRAP_VALUE(int, mpz_invert, (mpz_ptr r, mpz_srcptr a, mpz_srcptr b), (r, a, b), product(a, b))
WRAP_VOID(mpz_powm, (mpz_ptr r, mpz_srcptr a, mpz_srcptr k, mpz_srcptr m), (r, a, k, m),
          mpz_size(k) * product(m, m))
WRAP_VOID(mpz_set, (mpz_ptr r, mpz_srcptr a), (r, a), mpz_size(a))
WRAP_VOID(mpz_mul_ui, (mpz_ptr r, mpz_srcptr a, unsigned long b), (r, a, b), mpz_size(a))
WRAP_VOID(mpz_mul_2exp, (mpz_ptr r, mpz_srcptr a, mp_bitcnt_t bits), (r, a, bits),
          mpz_size(a) + px_limbs_for(bits))
WRAP_VOID(mpz_ui_pow_ui, (mpz_ptr r, unsigned long a, unsigned long k), (r, a, k), k)
WRAP_VOID(mpn_sqr, (mp_ptr r, mp_srcptr a, mp_size_t n), (r, a, n), (size_t)(n *n))
WRAP_VALUE(mp_limb_t, mpn_mul, (mp_ptr r, mp_srcptr a, mp_size_t an, mp_srcptr b, mp_size_t bn),
           (r, a, an, b, bn), (size_t)(an *bn))
WRAP_VOID(mpn_tdiv_qr,
          (mp_ptr q, mp_ptr r, mp_size_t fraction, mp_srcptr a, mp_size_t an, mp_srcptr b,
           mp_size_t bn),
          (q, r, fraction, a, an, b, bn), (size_t)((an - bn + 1) * bn))

WRAP_VALUE(void *, memcpy, (void *r, const void *a, size_t bytes), (r, a, bytes), bytes)
WRAP_VALUE(void *, memmove, (void *r, const void *a, size_t bytes), (r, a, bytes), bytes)
WRAP_VALUE(void *, memset, (void *r, int byte, size_t bytes), (r, byte, bytes), bytes)

/* A simulated core has no other program to yield to. */
PX_WRAP(int, sched_yield)(void) {
    return 0;
}
