/* A bench launch's manifest.json, which grows case by case and is always written whole. */
#ifndef PX_MANIFEST_H
#define PX_MANIFEST_H

#include "bench/bench.h"
#include "bench/contest.h"
#include "io/record/record.h"

/* The items of one JSON array. */
typedef struct {
    px_buffer text;
    px_json json;
} px_item_list;

typedef struct {
    const px_bench_config *config;
    const px_world *world;
    px_folder folder;
    bool finished;
    const char *failure;   /* NULL unless the run has ended early */
    double phi;            /* NAN until known */
    px_link link;          /* between the ranks; the same */
    size_t rows_per_round; /* of the latest case */
    px_item_list missing, cases, plans, skipped;
} px_manifest;

/* Also claims the launch's folder. Close the manifest in any case. */
bool px_manifest_open(px_manifest *manifest, const px_bench_config *config, const px_world *world,
                      px_error *error);
void px_manifest_close(px_manifest *manifest);

void px_manifest_add_skip(px_manifest *manifest, const px_skip *skip);
void px_manifest_add_missing(px_manifest *manifest, const px_known_library *library);
void px_manifest_add_plans(px_manifest *manifest, const px_contest *contest);
void px_manifest_add_case(px_manifest *manifest, const px_contest *contest);

bool px_manifest_write(px_manifest *manifest, px_error *error);

#endif
