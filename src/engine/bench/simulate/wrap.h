/* The simulator's build is linked with --wrap for every function that PX_WRAP names. Calls from
 * other files then reach the wrapper, so the ordinary build carries no hooks. */
#ifndef PX_WRAP_H
#define PX_WRAP_H

#include "arith/curve/domain.h"
#include "bench/simulate/costs.h"

#define PX_PASTE(a, b) a##b
#define PX_REAL(function) PX_PASTE(__real_, function)
#define PX_WRAPPER(function) PX_PASTE(__wrap_, function)

/* Starts the definition of a wrapper. The compiler checks it against the function's own type. */
#define PX_WRAP(type, function)                                                                    \
    __typeof__(function) PX_REAL(function), PX_WRAPPER(function);                                  \
    type PX_WRAPPER(function)

static inline void px_end_if_charged(const bool *charged) {
    if (*charged) {
        px_call_end();
    }
}

/* Runs a statement, and charges so many units of the operation for it. It has a call's value. */
#define PX_CHARGE(operation, units, ...) PX_CHARGE_AS(operation, units, 0, __VA_ARGS__)

/* The same, at the cost per unit of a call of `size` units. */
#define PX_CHARGE_AS(operation, units, size, ...)                                                  \
    __extension__({                                                                                \
        __attribute__((cleanup(px_end_if_charged), unused)) const bool charged =                   \
            !px_charging_paused && (px_call_begin(operation, units, size), true);                  \
        __VA_ARGS__;                                                                               \
    })

/* What an operation belongs to, such as a kernel on moduli of one length. */
enum { PX_SUBJECT_SIZE = 160, PX_SUBJECT_OPERATIONS = 16 };
typedef struct {
    char name[PX_SUBJECT_SIZE];
    struct {
        const char *name;
        px_routine *operation;
    } known[PX_SUBJECT_OPERATIONS];
} px_subject;

/* Names the subject after its domain and the text. */
__attribute__((format(printf, 3, 4))) void
px_subject_init(px_subject *subject, const px_domain *domain, const char *format, ...);
/* The name is a string literal. */
px_routine *px_routine_of(px_subject *subject, const char *name);

#endif
