/* The group that every recoding and schedule is written against. The notation is additive: on
 * residues, `dbl` squares and `add` multiplies. */
#ifndef PX_GROUP_H
#define PX_GROUP_H

#include <string.h>

#include "arith/curve/domain.h"

typedef struct px_group px_group;

enum { PX_PREPARE_BATCH = 256 }; /* points that share an inversion in `prepare` */

/* An element is `limbs` pointer-free limbs in native form, so ranks that made the same group can
 * exchange it. A *prepared* element is also a valid cheap addend (affine, on a curve); `neg` and
 * `twist` keep it prepared. r may be any operand. Every operation is complete: it takes the
 * identity, equal and opposite operands and points of order 2. Nothing here allocates. A group
 * holds scratch space: one thread uses it at a time. */
typedef struct {
    void (*identity)(px_group *group, mp_limb_t *r);
    /* From and to the flat form of arith/curve/domain.h. What is loaded is prepared. */
    void (*load)(px_group *group, mp_limb_t *r, const mp_limb_t *flat);
    void (*store)(px_group *group, mp_limb_t *flat, const mp_limb_t *a);
    /* r = 2^times * a, times >= 1. */
    void (*dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times);
    void (*add)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    /* The same, with b prepared. */
    void (*add_prepared)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);

    /* The rest are capabilities: NULL where the group lacks them. */

    void (*neg)(px_group *group, mp_limb_t *r, const mp_limb_t *a);
    /* Prepares `count` adjacent elements in place. NULL where every element is prepared. */
    void (*prepare)(px_group *group, mp_limb_t *elements, size_t count);
    /* A faster way to the prepared table of 1, 3, .., 2 * count - 1 times a prepared base that
     * is not in it, for 2 <= count <= 2^(PX_MAX_WINDOW - 1). If `leave_table` exists, the table may
     * lie on an isomorphic curve: until leave_table has mapped the sum back, only the table's
     * entries and their sums, doubles, negatives and twists may be used. */
    void (*odd_multiples)(px_group *group, mp_limb_t *table, const mp_limb_t *base, size_t count);
    void (*leave_table)(px_group *group, mp_limb_t *sum);
    /* r = k * base by the x-only Montgomery ladder with y recovery, in `bits` steps. The base is
     * prepared, k < 2^bits and bits >= 1. */
    void (*ladder)(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                   size_t bits);
    /* The GLV endomorphism, r = lambda * a, and the split k = s0 * k0 + s1 * k1 * lambda modulo
     * the order, for 0 <= k < order. k is k_limbs limbs; k0 and k1 are below 2^split_bits and
     * fill px_limbs_for(split_bits) limbs; negative[i] tells whether s_i is -1. */
    void (*twist)(px_group *group, mp_limb_t *r, const mp_limb_t *a);
    void (*split)(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                  const mp_limb_t *k, size_t k_limbs);
} px_group_ops;

/* The first member of each group's own state. */
struct px_group {
    const px_group_ops *ops;
    size_t limbs;               /* of an element */
    size_t split_bits;          /* 0 without `split` */
    const char *coords;         /* the name in px_coords_list; "none" for residues */
    struct px_lattice *lattice; /* for `split` */
};

static inline void px_element_copy(const px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    memmove(r, a, group->limbs * sizeof *r);
}

/* The `identity` of a group on a curve whose elements are all zeros at infinity. */
void px_zero_element(px_group *group, mp_limb_t *r);

typedef struct {
    uint64_t doublings, additions;            /* in the group */
    uint64_t products, squarings, inversions; /* in the field */
} px_counts;

typedef struct {
    const px_kernel *kernel;
    /* A threaded kernel runs on field.team. With any other kernel, a team (of two) shares each
     * step of the ladder. */
    px_field_config field;
    const char *coords; /* NULL for the fastest on this curve */
    /* The textbook formulas of Arruda's Table II: no mixed addition, no use of a special a. */
    bool generic;
    /* If set, a curve's group runs the formulas it would run anyway and adds its field operations
     * here. It may be slow. */
    px_counts *counts;
} px_group_config;

typedef struct {
    const char *name;
    const char *summary;
    unsigned kinds; /* a mask of px_kind */
} px_coords;

extern const px_coords px_coords_list[]; /* ends with a NULL name */

/* Every kernel by index; NULL past the last. */
const px_kernel *px_kernel_at(size_t index);
const px_kernel *px_kernel_find(const char *name); /* NULL if there is none */

/* Refuses, as bad input, a kernel or coordinate system that does not fit the domain, the team or
 * this processor. The group keeps no pointer to the domain. Release it with px_free. */
px_group *px_group_create(const px_domain *domain, const px_group_config *config, px_error *error);

/* The back ends, once px_group_create has checked the configuration. NULL if memory is short. */
px_group *px_residues_create(const px_domain *domain, const px_group_config *config);
px_group *px_prime_curve_create(const px_domain *domain, const px_group_config *config);
px_group *px_binary_curve_create(const px_domain *domain, const px_group_config *config);

/* The field under a group of residues, whose elements are the group's. */
px_field *px_residues_field(px_group *group);

/* The kernels that are inlined into curve formulas. Each list ends with NULL. */
extern const px_kernel *const px_prime_curve_kernels[];
extern const px_kernel *const px_binary_curve_kernels[];

#endif
