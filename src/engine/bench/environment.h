/* What every manifest says of the launch, the build and the machine. */
#ifndef PX_ENVIRONMENT_H
#define PX_ENVIRONMENT_H

#include "io/json.h"
#include "ranks/world.h"

/* On rank 0: writes the keys that docs/reference.md lists into an open object. */
void px_record_environment(px_json *json, const px_world *world, const char *const *argv,
                           uint64_t seed, const char *started);

/* The key `peers`, with the name and version of each library that is loaded. */
void px_libraries_json(px_json *json);

#endif
