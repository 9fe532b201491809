/* Several requests at once, one in each lane of a vector register. lanes.c has an overview. */
#ifndef PX_LANES_H
#define PX_LANES_H

#include <stdint.h>

#include "arith/curve/domain.h"
#include "base/cancel.h"

enum {
    PX_LANES_MAX_REQUESTS = 64,
    PX_LANES_MAX_MODULUS_BITS = 16384,
    PX_LANES_MAX_CURVE_BITS = 568
};

/* Set-up and scratch, for one thread at a time. */
typedef struct px_lanes px_lanes;

typedef struct {
    const char *name;
    const char *summary;
    unsigned features; /* the PX_CPU_* that it needs */
    int width;         /* requests per register */
    /* True for an odd modulus or a prime curve within the limits above. */
    bool (*takes)(const px_domain *domain);
    const struct px_lane_arithmetic *arithmetic;
} px_lanes_kernel;

/* The widest comes first. Ends with NULL. */
extern const px_lanes_kernel *const px_lanes_kernels[];

/* The same logic in plain C, for tests. It is slower than single requests, and so is not listed. */
extern const px_lanes_kernel px_lanes_portable;

/* For this curve, or for any moduli that the kernel takes and that have as many bits as this one or
 * fewer. The caller checks the kernel's features. `like` is not kept. Unless `cancel` is NULL, a
 * run polls it about once a millisecond, and once it is cancelled returns early with arbitrary
 * results. Release with px_free. */
px_lanes *px_lanes_create(const px_lanes_kernel *kernel, const px_domain *like, px_cancel *cancel,
                          px_error *error);

/* The lanes of the register that a run's last `count` requests take, for 1 <= count <= width. */
size_t px_lanes_width(const px_lanes_kernel *kernel, const px_domain *like, size_t count);

/* results[i] = base^k or k * base, for 1 <= count <= PX_LANES_MAX_REQUESTS reduced requests: the
 * base is canonical, and k >= 0 has any length. A result may be its own request's base.
 *
 * Returns a mask of the requests that were left out, whose results are untouched and which the
 * caller redoes singly. Allocates nothing but the growth of the results. The set-up of a modulus is
 * kept from call to call. */
uint64_t px_lanes_run(px_lanes *lanes, px_value *const *results, const px_request *const *requests,
                      size_t count);

#endif
