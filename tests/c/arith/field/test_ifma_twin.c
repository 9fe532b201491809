/* The tests of the IFMA kernels on their portable twins, which abort if an accumulator overflows.
 */
#define PX_IFMA_TWIN
#include "test_threads_ifma.c" /* NOLINT(bugprone-suspicious-include) */
