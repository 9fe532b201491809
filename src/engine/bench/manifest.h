/* A bench launch's manifest.json, which grows case by case and is always written whole. */
#ifndef PX_MANIFEST_H
#define PX_MANIFEST_H

#include "bench/contest.h"
#include "io/record/buffer.h"

/* The items of one JSON array. */
typedef struct {
    px_buffer text;
    px_json json;
} px_item_list;

typedef struct {
    const px_bench_config *config;
    const px_world *world;
    double started;
    double phi, message_seconds; /* NAN until known */
    size_t rows_per_round;       /* of the latest case */
    px_item_list cases, plans, skipped;
    const px_optional_library *missing[PX_MAX_LIBRARIES]; /* ends with NULL */
} px_manifest;

bool px_manifest_open(px_manifest *manifest, const px_bench_config *config, const px_world *world,
                      px_error *error);
void px_manifest_close(px_manifest *manifest);

void px_manifest_add_skipped(px_manifest *manifest, const px_label *asked, const char *reason);
/* False if it was there already. */
bool px_manifest_add_missing(px_manifest *manifest, const px_optional_library *library);
void px_manifest_add_plans(px_manifest *manifest, const px_contest *contest);
void px_manifest_add_case(px_manifest *manifest, const px_contest *contest, const char *stopped_by);

/* `failure` is NULL unless the run has ended early. */
bool px_manifest_write(px_manifest *manifest, const px_folder *folder, bool finished,
                       const char *failure, px_error *error);

#endif
