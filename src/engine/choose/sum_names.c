#include "choose/sum_names.h"

#include <string.h>

#define FOR_SUMS(name, summary)                                                                    \
    {                                                                                              \
        name, "for a product or sum, " summary, PX_RESIDUES | PX_PRIME_CURVE | PX_BINARY_CURVE,    \
            true, NULL, true                                                                       \
    }

const px_choice px_sum_schedules[] = {
    FOR_SUMS("terms", "each rank takes some of the terms"),
    FOR_SUMS("windows", "each rank takes some bit positions of every term"),
    FOR_SUMS("tiles", "each rank takes some bit positions of some terms"),
    {0},
};

const px_choice px_sum_recodings[] = {
    FOR_SUMS("straus", "sliding windows that share their doublings"),
    FOR_SUMS("batched-straus", "fixed windows whose additions run in batches"),
    FOR_SUMS("pippenger", "buckets whose additions run in batches"),
    {0},
};

int px_choice_index(const px_choice *choices, const char *name) {
    for (int i = 0; choices[i].name; i++) {
        if (strcmp(choices[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}
