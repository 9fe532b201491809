/* Expected answers, from code that shares nothing with the engine's arithmetic or a contender's. */
#ifndef PX_ORACLE_H
#define PX_ORACLE_H

#include "bench/libraries/library.h"

typedef struct {
    const px_workload *workload;
    size_t repeat;
    px_instance library; /* on a curve, where the plain affine code is slow; may not be open */
} px_oracle;

void px_oracle_open(px_oracle *oracle, const px_workload *workload, const px_domain *domain,
                    size_t repeat);
void px_oracle_close(px_oracle *oracle);

/* The request is reduced. On a curve it has the oracle's domain. */
void px_oracle_answer(const px_oracle *oracle, px_value *result, const px_request *request);

/* Whether a routine's result is the expected one, as far as the routine computes it. */
bool px_result_agrees(const px_value *result, const px_value *expected, bool x_only);

#endif
