#include "prime_support.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "check.h"

const char *const prime_coords[6] = {"affine",     "projective",        "jacobian",
                                     "chudnovsky", "modified-jacobian", "complete"};

const px_kernel *usable_kernel(const char *name) {
    for (size_t i = 0; px_kernel_at(i); i++) {
        const px_kernel *kernel = px_kernel_at(i);
        if (strcmp(kernel->name, name) == 0) {
            return kernel->features & ~px_cpu_features() ? NULL : kernel;
        }
    }
    fail_msg("no kernel %s", name);
    return NULL;
}

void named_curve(px_domain *curve, const char *name) {
    px_error error = {0};
    px_domain_init(curve);
    assert_ok(px_curve_lookup(curve, name, 1, &error), error);
}

void tiny_curve(px_domain *curve, unsigned long p, unsigned long a, unsigned long b) {
    px_domain_init(curve);
    curve->kind = PX_PRIME_CURVE;
    mpz_set_ui(curve->modulus, p);
    mpz_set_ui(curve->a, a);
    mpz_set_ui(curve->b, b);
}

size_t list_points(px_value **points, const px_domain *curve) {
    const unsigned long p = mpz_get_ui(curve->modulus);
    const unsigned long a = mpz_get_ui(curve->a), b = mpz_get_ui(curve->b);
    px_value *list = *points = calloc(2 * p + 1, sizeof *list);
    px_value_init(list);
    list->infinity = true;
    size_t count = 1;
    for (unsigned long i = 0; i < p * p; i++) {
        const unsigned long x = i / p, y = i % p;
        if (y * y % p == (x * x * x + a * x + b) % p) {
            px_value_init(&list[count]);
            mpz_set_ui(list[count].x, x);
            mpz_set_ui(list[count].y, y);
            list[count++].infinity = false;
        }
    }
    return count;
}

void free_points(px_value *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        px_value_clear(&points[i]);
    }
    free(points);
}

px_group *make_group(const px_domain *curve, px_group_config config) {
    px_error error = {0};
    px_group *group = px_group_create(curve, &config, &error);
    assert_ok(group, error);
    return group;
}

void load_point(px_group *group, const px_domain *curve, mp_limb_t *r, const px_value *value) {
    test_point flat;
    px_flatten(flat, curve, value);
    group->ops->load(group, r, flat);
}

void load_by_detour(px_group *group, const px_domain *curve, mp_limb_t *r, const px_value *value,
                    const px_value *detour) {
    test_point other;
    load_point(group, curve, r, value);
    load_point(group, curve, other, detour);
    group->ops->add(group, r, r, other);
    group->ops->neg(group, other, other);
    group->ops->add(group, r, r, other);
}

void assert_point(px_group *group, const px_domain *curve, const mp_limb_t *point,
                  const px_value *expected) {
    test_point flat, wanted;
    group->ops->store(group, flat, point);
    px_flatten(wanted, curve, expected);
    assert_memory_equal(flat, wanted, px_flat_limbs(curve) * sizeof *flat);
}

void check_ladder(px_group *group, const px_domain *curve, const px_value *base, const mpz_t k,
                  size_t bits) {
    test_point point, limbs;
    px_value expected;
    px_value_init(&expected);
    px_point_multiply(&expected, curve, base, k);
    px_limbs_from_mpz(limbs, px_limbs_for(bits), k);
    load_point(group, curve, point, base);
    group->ops->ladder(group, point, point, limbs, bits);
    assert_point(group, curve, point, &expected);
    px_value_clear(&expected);
}
