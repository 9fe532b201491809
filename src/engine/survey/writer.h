/* On rank 0, writes the ranks' reports into the files that docs/reference.md describes. */
#ifndef PX_SURVEY_WRITER_H
#define PX_SURVEY_WRITER_H

#include "io/record/record.h"
#include "survey/core.h"
#include "survey/latency.h"
#include "survey/survey.h"

/* What each rank sends after a slice of time, and after computing alone. */
typedef struct {
    px_trial_totals trials[PX_TRIALS];
    bool has_mismatch[PX_TRIALS]; /* not sent before; it follows in a message of its own */
} px_rank_report;

/* The arrays are indexed by rank; the caller gathers into the first two. */
typedef struct {
    px_core_report *cores;
    px_rank_report *latest;
    bool *shared;
    bool *wrong;
    const px_world *world;
    const px_survey_config *config;
    px_folder folder;
    double started;
    int slices;    /* planned */
    bool disputed; /* the cores did not all agree on the same answers */
    px_survey_totals totals;
} px_survey_writer;

/* Claims the folder and writes the first manifest. `writer` starts zeroed. Close it in any case. */
bool px_survey_writer_open(px_survey_writer *writer, const px_world *world,
                           const px_survey_config *config, int slices, px_error *error);
void px_survey_writer_close(px_survey_writer *writer);

bool px_survey_write_cores(px_survey_writer *writer, px_error *error);
/* These two write `latest`. `start` is in seconds since the first slice began. */
bool px_survey_write_slice(px_survey_writer *writer, int slice, double start, px_error *error);
bool px_survey_write_alone(px_survey_writer *writer, px_error *error);
bool px_survey_write_links(px_survey_writer *writer, int rank,
                           const px_latency links[PX_LINK_ROUNDS], px_error *error);
/* Saves the input on which a rank erred in the trial `which`, and tells the observer. */
bool px_survey_write_wrong(px_survey_writer *writer, int rank, size_t which,
                           const px_mismatch *mismatch, px_error *error);

/* `failure` is NULL unless something went wrong. */
bool px_survey_write_manifest(const px_survey_writer *writer, bool finished, const char *failure,
                              px_error *error);

#endif
