/* The adder of residues, whose rows are the group's elements. */
#include "arith/group/adder.h"

#include <string.h>

enum { BATCH = 32 };

static bool load(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check) {
    (void)check;
    for (size_t i = 0; i < count; i++) {
        adder->group->ops->load(adder->group, rows + i * adder->row_limbs, flats + i * stride);
    }
    return true;
}

static void add(px_adder *adder, px_addition *additions, size_t count) {
    for (const px_addition *each = additions; each < additions + count; each++) {
        adder->group->ops->add(adder->group, each->r, each->a, each->b);
    }
}

static void unload(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(elements + i * adder->row_limbs, rows[i], adder->row_limbs * sizeof *elements);
    }
}

px_adder *px_adder_create(px_group *group, const px_domain *domain) {
    static const px_adder_ops ops = {load, add, NULL, unload, NULL};
    if (domain->kind != PX_RESIDUES) {
        return domain->kind == PX_PRIME_CURVE ? px_prime_adder_create(group, domain)
                                              : px_binary_adder_create(group);
    }
    px_adder *adder = px_alloc(1, sizeof *adder);
    if (adder) {
        *adder = (px_adder){&ops, group, group->limbs, BATCH, NULL};
    }
    return adder;
}
