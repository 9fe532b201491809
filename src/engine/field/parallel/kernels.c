/* The table of threaded kernels. */
#include "field/field.h"

const px_kernel *const px_parallel_kernels[] = {NULL};
