/* The residues modulo m under multiplication, on any kernel. */
#include <string.h>

#include "arith/group/group.h"

typedef struct {
    px_group group;
    px_field *field;
    mp_limb_t one[];
} residues;

px_field *px_residues_field(px_group *group) {
    return ((residues *)group)->field;
}

static void identity(px_group *group, mp_limb_t *r) {
    memcpy(r, ((residues *)group)->one, group->limbs * sizeof *r);
}

static void load(px_group *group, mp_limb_t *r, const mp_limb_t *flat) {
    px_field *field = px_residues_field(group);
    field->ops->encode(field, r, flat);
}

static void store(px_group *group, mp_limb_t *flat, const mp_limb_t *a) {
    px_field *field = px_residues_field(group);
    field->ops->decode(field, flat, a);
}

static void square(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    px_field *field = px_residues_field(group);
    field->ops->mul(field, r, a, NULL, times);
}

static void multiply(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    px_field *field = px_residues_field(group);
    field->ops->mul(field, r, a, b, 1);
}

px_group *px_residues_create(const px_domain *domain, const px_group_config *config) {
    static const px_group_ops ops = {identity, load,     store,
                                     square,   multiply, .add_prepared = multiply};
    px_field *field = px_field_create(config->kernel, domain->modulus, &config->field);
    residues *self =
        field ? px_alloc(1, sizeof *self + (field->limbs + field->value_limbs) * sizeof(mp_limb_t))
              : NULL;
    px_own(self, field);
    if (!self) {
        return NULL;
    }
    self->group = (px_group){.ops = &ops, .limbs = field->limbs, .coords = "none"};
    self->field = field;
    mp_limb_t *flat_one = self->one + field->limbs;
    flat_one[0] = mpz_cmp_ui(domain->modulus, 1) != 0;
    field->ops->encode(field, self->one, flat_one);
    return &self->group;
}
