/* A comb for a fixed base, built and read in the lanes. Its entries are rows, so that each lane
 * fetches its own. */
#ifndef PX_LANES_COMB_H
#define PX_LANES_COMB_H

#include "arith/lanes/lanes.h"
#include "arith/recode/comb.h"

typedef struct px_lane_comb px_lane_comb;

/* The first member of each kind's own state. */
struct px_lane_comb {
    /* Fills a block from the values of its digits 1, 2, 4 and so on. False if that meets a sum
     * which the lanes' formulas cannot compute, as a point of small order does. */
    bool (*fill)(px_lane_comb *self, size_t block, const px_value *teeth);
    /* results[i] = the base times scalar i, for count <= PX_LANES_MAX_REQUESTS adjacent scalars.
     * Returns a mask of the requests that were left out, which the caller redoes. */
    uint64_t (*multiply)(px_lane_comb *self, px_value *const *results, const mp_limb_t *scalars,
                         size_t count);
};

/* The kernel takes the domain, and the comb is not BGMW. NULL if out of memory. Release with
 * px_free. */
typedef px_lane_comb *px_comb_maker(const px_lanes_kernel *kernel, const px_domain *domain,
                                    const px_comb *comb, px_poller *poller);
px_comb_maker px_lane_comb_create;
/* Its two kinds. */
px_comb_maker px_lane_comb_of_residues, px_lane_comb_of_points;

/* The words of one entry. */
size_t px_lane_residue_words(const px_lanes_kernel *kernel, const px_domain *domain);
size_t px_lane_point_words(const px_lanes_kernel *kernel, const px_domain *domain);

/* Fewer requests than lanes share the spare lanes: each gets this many, which divide its blocks. */
static inline size_t px_lanes_per_request(size_t width, size_t count, size_t blocks) {
    size_t lanes = 1;
    while (2 * lanes * count <= width && 2 * lanes < blocks) {
        lanes *= 2;
    }
    return lanes;
}

#endif
