/* A survey of the cores, nodes and links that the ranks run on (docs/surveying.md). */
#ifndef PX_SURVEY_H
#define PX_SURVEY_H

#include "ranks/world.h"
#include "survey/faults.h"

enum { PX_MAX_SURVEY_SECONDS = 86400, PX_MAX_ALONE_SECONDS = 600 };

/* What every rank must know of a survey. Pointer-free. */
typedef struct {
    double seconds;       /* for all cores together: above 0, at most PX_MAX_SURVEY_SECONDS */
    double alone_seconds; /* for each core while the rest of its node sleeps; 0 for no such pass */
    uint64_t seed;
    px_faults faults;
} px_survey_plan;

/* A shell command that computes a saved input again, from the results folder. */
typedef struct {
    const px_place *place; /* NULL if there is no core for it */
    int cpu;
    char *command;
} px_replay;

/* The first wrong result of one core in one workload. */
typedef struct {
    int rank;
    const char *workload;
    const char *implementation; /* that went wrong on this core */
    const char *file;
    px_replay here, elsewhere;
} px_wrong_result;

typedef struct {
    int cores, nodes, links;
    int unmeasured; /* cores whose timings are oversubscribed or simulated */
    int wrong_cores;
    uint64_t results; /* that were checked */
} px_survey_totals;

/* Called on rank 0, outside every timed region. Pointers last for the call. None may be NULL. */
typedef struct {
    void *context;
    void (*started)(void *context, const char *folder);
    void (*progress)(void *context, double done); /* from 0 to 1 */
    void (*wrong)(void *context, const char *folder, const px_wrong_result *result);
    void (*ended)(void *context, const char *folder, const px_survey_totals *totals);
} px_survey_observer;

typedef struct {
    px_survey_plan plan;
    const char *out;
    int argc;
    char *const *argv;
    px_survey_observer observer;
} px_survey_config;

/* Collective. Only rank 0's configuration is read (others may pass NULL). Every rank returns the
 * same verdict and error; a wrong result outranks a stop or a failure to write. */
bool px_survey(const px_world *world, const px_survey_config *config, px_error *error);

#endif
