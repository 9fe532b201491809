/* What the files of this folder share while a survey runs. survey.c leads it. */
#ifndef PX_SURVEY_RUN_H
#define PX_SURVEY_RUN_H

#include "io/record/record.h"
#include "io/text.h"
#include "survey/core/core.h"
#include "survey/nodes/survey.h"

/* A node meets at most PX_MAX_LINKS others, so the work grows linearly with the node count. */
enum { PX_MAX_LINKS = 8 };

/* What follows from where a rank runs. Sent between ranks by memcpy. */
typedef struct {
    int turn;    /* in which it computes alone: the ranks of one machine have 0, 1, 2 and so on */
    bool leads;  /* it is the lowest rank of its node */
    bool shared; /* it is not pinned, shares a physical core, or has less than a core of quota */
    bool erred;  /* on rank 0: it has computed a wrong result */
} px_seat;

/* The arrays are indexed by rank. */
typedef struct {
    const px_world *world;
    px_survey_config config; /* rank 0's, whose pointers are valid only there */
    int slices;              /* planned */
    px_core *core;
    px_first_answers witnessed[PX_MAX_WITNESSES];
    px_seat *seats;
    int nodes, *leaders; /* by node, its lowest rank; they rise */
    bool stopping;       /* the same on every rank */

    /* On rank 0. */
    px_core_report *cores;
    px_trial_totals (*latest)[PX_TRIALS];
    px_folder folder;
    bool disputed; /* the cores did not all agree on the same answers */
    int links, wrong_cores, mismatches;
    uint64_t results; /* that were checked */
} px_survey_run;

/* layout.c. The seats start zeroed. */
void px_find_seats(px_seat *seats, const px_place *places, const px_core_report *cores, int ranks);

/* links.c. Collective. Times messages between the nodes' leaders, and writes links.csv. */
bool px_survey_links(px_survey_run *run, px_error *error);

/* wrong.c. Saves the input on which a rank erred in the trial `which`, and says how to replay it.
 */
bool px_survey_write_wrong(px_survey_run *run, int rank, size_t which, const px_mismatch *mismatch,
                           px_error *error);

/* records.c. On rank 0, these write the files that docs/reference.md describes. */

/* Claims the folder, and writes the first manifest and the tables' headers. */
bool px_survey_claim(px_survey_run *run, px_error *error);
/* `failure` is NULL unless something went wrong. */
bool px_survey_write_manifest(px_survey_run *run, bool finished, const char *failure,
                              px_error *error);
bool px_survey_write_cores(px_survey_run *run, px_error *error);
/* Appends `latest` to a table. `when` holds any cells between the workload and the counts. */
bool px_survey_write_latest(px_survey_run *run, const char *table, const char *when,
                            px_error *error);

/* Ends a row with its fastest, median and mean time. */
void px_survey_write_timings(FILE *out, const px_timing_summary *timings);
/* The column `timing`, for a time that these two ranks took. */
const char *px_survey_timing(const px_survey_run *run, int rank, int other);

#endif
