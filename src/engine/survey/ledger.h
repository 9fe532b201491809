/* Rank 0's side of a survey: the files of docs/survey.md. It copies reports and judges nothing. */
#ifndef PX_LEDGER_H
#define PX_LEDGER_H

#include "record/record.h"
#include "survey/core.h"
#include "survey/links.h"

/* What each rank sends after a slice. */
typedef struct {
    px_slice slices[PX_TRIALS];
    bool has_evidence[PX_TRIALS]; /* not sent before; it follows in a message of its own */
    bool stop;
} px_slice_report;

/* The arrays are indexed by rank; the caller gathers into the first two. */
typedef struct {
    px_core_report *cores;
    px_slice_report *latest;
    bool *shared;
    bool *wrong;
    const px_world *world;
    const px_survey_config *config;
    px_folder folder;
    double started;
    int slices;    /* planned */
    bool disputed; /* the cores did not all agree on the same answers */
    px_survey_totals totals;
} px_ledger;

/* Claims the folder and writes the first manifest. `ledger` starts zeroed. Close it in any case. */
bool px_ledger_open(px_ledger *ledger, const px_world *world, const px_survey_config *config,
                    int slices, px_error *error);
void px_ledger_close(px_ledger *ledger);

bool px_ledger_cores(px_ledger *ledger, px_error *error);
/* `start` is in seconds since the first slice began. */
bool px_ledger_slice(px_ledger *ledger, int slice, double start, px_error *error);
bool px_ledger_links(px_ledger *ledger, int rank, const px_link links[PX_LINK_ROUNDS],
                     px_error *error);
/* Saves the input, and tells the observer. `trial` is rank 0's own, for the method. */
bool px_ledger_wrong(px_ledger *ledger, int rank, const px_trial *trial,
                     const px_evidence *evidence, px_error *error);

/* `failure` is NULL unless something went wrong. */
bool px_ledger_manifest(const px_ledger *ledger, bool finished, const char *failure,
                        px_error *error);

#endif
