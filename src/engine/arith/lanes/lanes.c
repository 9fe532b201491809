/* The kernels that run several requests at once, one in each lane of a vector register.
 *
 * No digit ever moves between lanes, so the multiplier is busier than one request can keep it. A
 * register costs as much as its longest modulus and exponent, even if it is not full, so requests
 * are sorted by length. With IFMA, up to four short powers take a narrower register, whose
 * products are those of field/x86_64/ifma/interleaved.c. A kP that meets infinity, or adds equal or
 * opposite points, is redone singly. The AVX2 kernel sets the rounding mode while it runs, and
 * declines under Valgrind, which ignores that mode.
 *
 * powers.c and multiples.c have the windows and tables, and points.c the point formulas. moduli.c
 * and field.h bound every column and element, which test_lane_bounds.c checks. The
 * arithmetic is written once in templates/, over the few vector operations in vector/.
 *
 * To add an instruction set, write the operations that vector/vector.h lists, compile the templates
 * as vector/x86_64/avx2.c does, and add a kernel here. */
#include "arith/lanes/lanes.h"

#if defined(__x86_64__)
#include <stdatomic.h>
#include <xmmintrin.h>
#endif

#include "arith/lanes/adders.h"
#include "arith/lanes/comb.h"
#include "arith/lanes/kinds.h"
#include "base/cpu.h"

static bool takes(const px_domain *domain) {
    const size_t limit =
        domain->kind == PX_RESIDUES ? PX_LANES_MAX_MODULUS_BITS : PX_LANES_MAX_CURVE_BITS;
    return domain->kind != PX_BINARY_CURVE && mpz_odd_p(domain->modulus) &&
           px_domain_bits(domain) <= limit;
}

#if defined(__x86_64__)
/* The AVX2 products need rounding up. Valgrind offers AVX2, but always rounds to nearest. */
static bool takes_if_rounding_up(const px_domain *domain) {
    static atomic_bool rounds_up;
    if (!rounds_up) {
        const unsigned mode = _mm_getcsr();
        volatile double sum = 0x1p-80;
        _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_UP);
        sum = sum + 1;
        _mm_setcsr(mode);
        rounds_up = sum > 1;
    }
    return rounds_up && takes(domain);
}

static const px_lanes_kernel ifma = {.name = "lanes-ifma",
                                     .summary = "eight requests at once, with AVX-512 IFMA",
                                     .features = PX_CPU_IFMA,
                                     .width = 8,
                                     .takes = takes,
                                     .arithmetic = &px_arithmetic_ifma};

static const px_lanes_kernel avx2 = {.name = "lanes-avx2",
                                     .summary = "four requests at once, with AVX2 and FMA",
                                     .features = PX_CPU_FMA,
                                     .width = 4,
                                     .takes = takes_if_rounding_up,
                                     .arithmetic = &px_arithmetic_avx2};

const px_lanes_kernel *const px_lanes_kernels[] = {&ifma, &avx2, NULL};
#else
const px_lanes_kernel *const px_lanes_kernels[] = {NULL};
#endif

const px_lanes_kernel px_lanes_portable = {.name = "lanes-portable",
                                           .summary = "two requests at once, in plain C",
                                           .width = 2,
                                           .takes = takes,
                                           .arithmetic = &px_arithmetic_portable};

px_lanes *px_lanes_create(const px_lanes_kernel *kernel, const px_domain *like, px_cancel *cancel,
                          px_error *error) {
    if (!kernel->takes(like)) {
        px_error_set(error, PX_BAD_INPUT,
                     "%s takes odd moduli of up to %d bits and prime curves of up to %d bits",
                     kernel->name, PX_LANES_MAX_MODULUS_BITS, PX_LANES_MAX_CURVE_BITS);
        return NULL;
    }
    px_lanes *lanes = like->kind == PX_RESIDUES
                          ? px_lane_powers_create(kernel->arithmetic, px_domain_bits(like))
                          : px_lane_multiples_create(kernel->arithmetic, like);
    if (lanes || px_no_memory(error)) {
        lanes->poller.cancel = cancel;
    }
    return lanes;
}

px_lane_comb *px_lane_comb_create(const px_lanes_kernel *kernel, const px_domain *domain,
                                  const px_comb *comb, px_poller *poller) {
    return (domain->kind == PX_RESIDUES ? px_lane_comb_of_residues
                                        : px_lane_comb_of_points)(kernel, domain, comb, poller);
}

px_adder *px_lane_adder_create(const px_lanes_kernel *kernel, px_group *group,
                               const px_domain *domain) {
    if (!kernel) {
        return px_adder_create(group, domain);
    }
    return domain->kind == PX_RESIDUES ? px_lane_residue_adder_create(kernel, group, domain)
                                       : px_lane_point_adder_create(kernel, group, domain);
}

size_t px_lanes_width(const px_lanes_kernel *kernel, const px_domain *like, size_t count) {
    for (size_t i = 0; like->kind == PX_RESIDUES && i < PX_NARROW_WIDTHS; i++) {
        if (px_tabled_for(kernel->arithmetic->narrow[i].tabled, px_domain_bits(like)) &&
            count <= kernel->arithmetic->narrow[i].rows->width) {
            return kernel->arithmetic->narrow[i].rows->width;
        }
    }
    return (size_t)kernel->width;
}

/* A register takes as long as its longest request, so like goes with like, and the shortest go into
 * one that is not full. */
uint64_t px_lanes_run(px_lanes *lanes, px_value *const *results, const px_request *const *requests,
                      size_t count) {
    unsigned char order[PX_LANES_MAX_REQUESTS];
    uint64_t lengths[PX_LANES_MAX_REQUESTS];
    for (size_t i = 0; i < count; i++) {
        lengths[i] = lanes->length(lanes, requests[i]);
        size_t at = i;
        for (; at > 0 && lengths[order[at - 1]] < lengths[i]; at--) {
            order[at] = order[at - 1];
        }
        order[at] = (unsigned char)i;
    }
    const px_request *sorted[PX_LANES_MAX_REQUESTS];
    px_value *sorted_results[PX_LANES_MAX_REQUESTS];
    size_t taken = 0;
    for (; taken < count && lengths[order[taken]] > 0; taken++) {
        sorted[taken] = requests[order[taken]];
        sorted_results[taken] = results[order[taken]];
    }
    const unsigned mode = lanes->arithmetic->enter();
    const uint64_t failed = taken ? lanes->run(lanes, sorted_results, sorted, taken) : 0;
    lanes->arithmetic->leave(mode);
    uint64_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        left_out |= (uint64_t)(i >= taken || (failed >> i & 1)) << order[i];
    }
    return left_out;
}
