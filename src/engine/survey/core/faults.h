/* Faults that --inject adds on purpose, to show that a survey or a health check finds them. */
#ifndef PX_FAULTS_H
#define PX_FAULTS_H

#include <stddef.h>

#include "base/error.h"

enum { PX_MAX_FAULTS = 32, PX_MAX_SLOWDOWN_PERCENT = 10000 };

typedef enum {
    PX_FAULT_WRONG,   /* a bit flips in some of the engine's computations */
    PX_FAULT_LIBRARY, /* a bit flips in some of the independent library's computations */
    PX_FAULT_SLOW,    /* every request takes longer */
} px_fault_kind;

typedef struct {
    px_fault_kind kind;
    long rank;      /* in a health check, the core's position among the node's cores */
    double percent; /* of PX_FAULT_SLOW */
} px_fault;

/* Sent between ranks by memcpy. Start from {0}. */
typedef struct {
    px_fault items[PX_MAX_FAULTS];
    size_t count;
} px_faults;

/* All the faults of one core. */
typedef struct {
    bool wrong_engine, wrong_library;
    double slowdown; /* as a share of each request's time */
} px_core_faults;

/* Adds those of a list of wrong:RANK, library:RANK and slow:RANK:PERCENT, which may be NULL. */
bool px_faults_parse(px_faults *faults, const char *text, int ranks, px_error *error);
px_core_faults px_faults_of(const px_faults *faults, int rank);
extern const char *const px_fault_names[]; /* by kind */

#endif
