/* A prime curve's group beside the reference arithmetic. */
#ifndef TESTS_PRIME_SUPPORT_H
#define TESTS_PRIME_SUPPORT_H

#include <string.h>

#include "arith/curve/curve.h"
#include "arith/group/group.h"

/* Room for a point of any system on a field of up to 2048 bits. */
typedef mp_limb_t test_point[5 * 32];

extern const char *const prime_coords[6];

/* Fails if there is no such kernel; NULL if this processor cannot run it. */
const px_kernel *usable_kernel(const char *name);

/* Each initialises the curve. */
void named_curve(px_domain *curve, const char *name);
void tiny_curve(px_domain *curve, unsigned long p, unsigned long a, unsigned long b);

/* Every point of a tiny curve, the identity first. Returns how many. */
size_t list_points(px_value **points, const px_domain *curve);
void free_points(px_value *points, size_t count);

px_group *make_group(const px_domain *curve, px_group_config config);
void load_point(px_group *group, const px_domain *curve, mp_limb_t *r, const px_value *value);
/* Loads value + detour - detour, which is seldom a prepared element. */
void load_by_detour(px_group *group, const px_domain *curve, mp_limb_t *r, const px_value *value,
                    const px_value *detour);
void assert_point(px_group *group, const px_domain *curve, const mp_limb_t *point,
                  const px_value *expected);

/* Compares the ladder over `bits` steps with the reference. */
void check_ladder(px_group *group, const px_domain *curve, const px_value *base, const mpz_t k,
                  size_t bits);

#endif
