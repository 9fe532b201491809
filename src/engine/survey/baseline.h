/* The baseline file of the health check: `key = value` lines (docs/reference.md). */
#ifndef PX_BASELINE_H
#define PX_BASELINE_H

#include "survey/health.h"

/* Refuses a file that lacks any value, or was cut short. */
bool px_baseline_read(px_baseline *baseline, const char *path, px_error *error);

/* Replaces the file atomically, so that a check on another node never reads half of it. */
bool px_baseline_write(const px_baseline *baseline, const char *path, px_error *error);

#endif
