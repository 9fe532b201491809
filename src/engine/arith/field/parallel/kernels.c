/* The table of threaded kernels. A new row is tested against GMP at every team size that it takes.
 *
 * A method is one function that draws a task map (map.h): it says which thread adds which partial
 * product to which sum, and does no arithmetic itself. sums.h and partial.h have the pieces, and
 * runner.c carries the map out.
 *
 * These are the critical paths that px_map_model counts, in schoolbook limb products over n^2, for
 * a long modulus of n limbs. They leave out additions, exchanges and subquadratic multiplication.
 * The kernels use short products; the last column is the usual way of counting, with whole ones.
 *
 *   kernel                  threads  barriers  product  squaring  with whole products
 *   serial Montgomery       1        0         2        3/2       3
 *   parallel-montgomery     t        3         2/t      3/(2t)    3/t
 *   bipartite               2        1         1        11/16     5/4
 *   bipartite               4        3         1/2      3/8       5/8
 *   tripartite              3        1         3/4      5/8       1
 *   multipartite-v1, 2-ary  3        1         3/4      5/8       1
 *   multipartite-v2, 2-ary  3        2         3/4      1/2       5/6
 *   multipartite-v1, 4-ary  4        1         5/8      17/32     13/16
 *   multipartite-v2, 4-ary  4        2         17/32    13/32     11/16
 *   karatsuba               2        1         11/8     19/16     19/8
 *   karatsuba               3        1         5/4      9/8       9/4
 *
 * In multipartite-v1 one thread reduces a whole outer diagonal, so its path stays above 1/2 however
 * many threads it has. */
#include "arith/field/kernels.h"
#include "arith/field/parallel/map.h"
#include "base/cpu.h"

static px_kernel_model model(px_drawing *draw, size_t bits, int threads, int arity) {
    PX_AT_EXIT(px_map_free)
    px_map map = {.n = (long)px_limbs_for(bits), .threads = threads, .arity = arity};
    draw(&map);
    return px_map_model(&map);
}

/* Defines create_METHOD and model_METHOD from px_draw_METHOD. */
#define DRAWN(method)                                                                              \
    static px_field *create_##method(const mpz_t modulus, const px_field_config *config) {         \
        return px_runner_create(px_draw_##method, modulus, config);                                \
    }                                                                                              \
    static px_kernel_model model_##method(size_t bits, int threads, int arity) {                   \
        return model(px_draw_##method, bits, threads, arity);                                      \
    }

DRAWN(montgomery)
DRAWN(bipartite)
DRAWN(tripartite)
DRAWN(multipartite_v1)
DRAWN(multipartite_v2)
DRAWN(karatsuba)

#define ON_ODD_MODULI .kinds = PX_RESIDUES | PX_PRIME_CURVE, .odd_only = true
#define THREADED(method, teams, words)                                                             \
    ON_ODD_MODULI, .create = create_##method, .model = model_##method, .takes_threads = (teams),   \
                   .threads = (words)
#define AUTO_FROM(bits)                                                                            \
    .auto_min_bits = (bits), .auto_max_bits = 32768, .superseded_by = {PX_CPU_IFMA, 0}

static const px_kernel montgomery = {
    .name = "parallel-montgomery",
    .summary = "Montgomery's three products, each cut into strips; three synchronisations",
    THREADED(montgomery, PX_TWO_OR_MORE, "2 or more"),
    AUTO_FROM(8192),
};

static const px_kernel bipartite = {
    .name = "bipartite",
    .summary = "Montgomery's reduction from below and Barrett's from above, at the same time",
    THREADED(bipartite, PX_TEAM_OF(2) | PX_TEAM_OF(4), "2 or 4"),
    AUTO_FROM(1536),
};

static const px_kernel tripartite = {
    .name = "tripartite",
    .summary = "Karatsuba's three products, the outer two reduced as in bipartite",
    THREADED(tripartite, PX_TEAM_OF(3), "3"),
    AUTO_FROM(2048),
};

static const px_kernel multipartite_v1 = {
    .name = "multipartite-v1",
    .summary = "k-ary blocks in one phase: each outer diagonal is reduced by itself",
    THREADED(multipartite_v1, PX_TWO_OR_MORE, "2 or more"),
    AUTO_FROM(2048),
    .takes_arity = true,
};

static const px_kernel multipartite_v2 = {
    .name = "multipartite-v2",
    .summary = "k-ary blocks in two phases: the quotients, then their product with the modulus",
    THREADED(multipartite_v2, PX_TWO_OR_MORE, "2 or more"),
    AUTO_FROM(4096),
    .takes_arity = true,
};

static const px_kernel karatsuba = {
    .name = "karatsuba",
    .summary = "Karatsuba's three products on threads, then a serial Montgomery reduction",
    THREADED(karatsuba, PX_TEAM_OF(2) | PX_TEAM_OF(3), "2 or 3"),
};

static const px_kernel karatsuba_serial = {
    .name = "karatsuba-serial",
    .summary = "the steps of karatsuba on one thread, as its baseline",
    ON_ODD_MODULI,
    .create = create_karatsuba,
};

const px_kernel *const px_parallel_kernels[] = {
    &montgomery,
    &bipartite,
    &tripartite,
    &multipartite_v1,
    &multipartite_v2,
    &karatsuba,
    &karatsuba_serial,
    &px_parallel_fft_portable_kernel,
#if defined(__x86_64__)
    &px_parallel_fold_kernel,
    &px_parallel_fold_ifma_kernel,
    &px_parallel_fft_fma_kernel,
    &px_parallel_fft_avx512_kernel,
#endif
    NULL,
};
