/* Multiplication modulo m, behind a method table. A kernel is one way of doing it. */
#ifndef PX_FIELD_H
#define PX_FIELD_H

#include "base/error.h"
#include "base/limbs.h"
#include "base/threads/team.h"

typedef struct px_field px_field;

/* An element is `limbs` pointer-free limbs in the kernel's own encoding, which depends only on
 * the kernel, the modulus, the team's size and the arity, so that ranks can exchange elements.
 * r may be any operand. Nothing here allocates, apart from GMP's scratch for huge operands.
 * A field holds scratch space: one thread uses it at a time. */
typedef struct {
    /* x is value_limbs limbs, 0 <= x < m. */
    void (*encode)(px_field *field, mp_limb_t *r, const mp_limb_t *x);
    void (*decode)(px_field *field, mp_limb_t *x, const mp_limb_t *a);
    /* r = a * b^times by dependent products, times >= 1. r may be b only if times is 1.
     * If b is NULL, r = a^(2^times). */
    void (*mul)(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times);
} px_field_ops;

/* The first member of each kernel's own state. */
struct px_field {
    const px_field_ops *ops;
    size_t limbs;       /* of an element */
    size_t value_limbs; /* of the modulus */
    mp_limb_t *modulus;
    mp_limb_t *scratch, *own; /* for the kernel's use; see px_field_alloc */
};

typedef struct {
    px_team *team; /* for a threaded kernel; not owned */
    int arity;     /* blocks per operand in the multipartite kernels; 0 for the usual */
} px_field_config;

/* What a kernel can compute in. */
typedef enum { PX_RESIDUES = 1, PX_PRIME_CURVE = 2, PX_BINARY_CURVE = 4 } px_kind;

/* The critical path of one threaded product, counted from the kernel's own task map. */
typedef struct {
    double path;   /* schoolbook limb products on the critical path */
    double serial; /* the same count for one thread's Montgomery product */
    int synchronisations;
    int arity; /* 0 where it has no meaning */
} px_kernel_model;

typedef struct {
    const char *name;
    const char *summary;
    /* A mask of px_kind. With `create`, PX_PRIME_CURVE promises that for an odd m the encoding
     * is x * R mod m for a fixed R, fully reduced, in value_limbs limbs. */
    unsigned kinds;
    unsigned features; /* the PX_CPU_* that it needs */
    size_t max_bits;   /* of the modulus; 0 for no limit of its own */
    /* `auto` times the kernel on moduli of these lengths; both 0 for never. */
    size_t auto_min_bits;
    size_t auto_max_bits;
    bool likes_special_forms; /* such a modulus counts as twice as long */
    /* On residues, `auto` leaves the kernel out above so many bits if the processor has these
     * features, since a kernel that uses them is ahead there. All 0 for never. */
    struct {
        unsigned features;
        size_t above_bits;
    } superseded_by;
    size_t ahead_from_bits; /* if not 0, it is superseded only below this */
    bool odd_only; /* `create` needs an odd m >= 3; px_field_create serves the other moduli */
    bool takes_arity;
    bool synonym; /* another kernel under a second name */
    /* The coordinates that it brings as its default, and outside which it has no code of its own.
     */
    const char *own_coords;
    /* Threaded kernels only: the team sizes that work, as a mask and in words ("2 or 4"). */
    uint64_t takes_threads;
    const char *threads;
    /* NULL for a kernel that exists only inlined into curve formulas. It gets a team only if it
     * takes threads, and returns NULL if memory is short. */
    px_field *(*create)(const mpz_t modulus, const px_field_config *config);
    /* Threaded kernels only, optional. */
    px_kernel_model (*model)(size_t bits, int threads, int arity);
} px_kernel;

#define PX_TEAM_OF(threads) ((uint64_t)1 << ((threads)-1))
#define PX_TWO_OR_MORE (~PX_TEAM_OF(1))

/* Each list ends with NULL. */
extern const px_kernel *const px_serial_kernels[];
extern const px_kernel *const px_parallel_kernels[];
extern const px_kernel *const px_synonym_kernels[];

/* Whether `auto` should time the kernel on a modulus of this length, given the processor's
 * PX_CPU_* features. The team's size is for the caller to check. */
bool px_kernel_worth_timing(const px_kernel *kernel, px_kind kind, size_t bits, unsigned features);

/* Any modulus >= 1. The caller has checked the arity and the kernel's features, max_bits and
 * takes_threads. NULL if memory is short. Release with px_free. */
px_field *px_field_create(const px_kernel *kernel, const mpz_t modulus,
                          const px_field_config *config);

#endif
