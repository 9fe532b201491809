/* A survey of the cores, nodes and links that the ranks run on (docs/surveying.md). */
#ifndef PX_SURVEY_H
#define PX_SURVEY_H

#include "ranks/world.h"
#include "survey/core/faults.h"

enum { PX_MAX_SURVEY_SECONDS = 86400, PX_MAX_ALONE_SECONDS = 600 };

typedef struct {
    double seconds;       /* for all cores together: above 0, at most PX_MAX_SURVEY_SECONDS */
    double alone_seconds; /* for each core while the rest of its node sleeps; 0 for no such pass */
    uint64_t seed;
    px_faults faults;
    size_t reserved_cores; /* of each node, which no job can use */
    const char *out;
    const char *const *argv; /* ends with NULL */
} px_survey_config;

/* Collective. Only rank 0's configuration is read, and only rank 0 prints. Every rank returns the
 * same verdict and error; a wrong result outranks a stop or a failure to write. */
bool px_survey(const px_world *world, const px_survey_config *config, px_error *error);

#endif
