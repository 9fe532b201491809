#include "bench/environment.h"

#include <math.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "bench/libraries/library.h"
#include "build_info.h"
#include "io/record/record.h"

#if defined(__GNUC__) && !defined(__clang__)
#define COMPILER "gcc " __VERSION__
#else
#define COMPILER __VERSION__
#endif

static const char *or_null(const char *text) {
    return text && *text ? text : NULL;
}

void px_libraries_json(px_json *json) {
    px_json_array(json, "peers");
    for (size_t i = 0; px_library_at(i) && px_is_library(px_library_at(i)); i++) {
        px_json_object(json, NULL);
        px_json_string(json, "name", px_library_at(i)->name);
        px_json_string(json, "version", px_library_at(i)->version);
        px_json_end(json);
    }
    px_json_end(json);
}

static void write_conditions(px_json *json, const px_place *place) {
    px_json_string(json, "governor", or_null(place->governor));
    px_json_number(json, "load", place->load < 0 ? NAN : place->load);
}

static void write_ranks(px_json *json, const px_world *world) {
    px_json_array(json, "ranks");
    for (int rank = 0; rank < world->size; rank++) {
        const px_place *place = &world->places[rank];
        char binding[5 * PX_MAX_CPUS];
        px_place_binding(place, binding, sizeof binding);
        px_json_object(json, NULL);
        px_json_integer(json, "rank", rank);
        px_json_string(json, "host", place->host);
        px_json_string(json, "slurm_node", or_null(place->slurm_node));
        px_json_string(json, "cpu_model", place->cpu_model);
        px_json_string(json, "cpu_generation", or_null(place->cpu_generation));
        px_json_string(json, "binding", binding);
        px_json_number(json, "socket",
                       place->socket < 0 || world->simulated ? NAN : (double)place->socket);
        write_conditions(json, place);
        px_json_end(json);
    }
    px_json_end(json);
}

void px_record_environment(px_json *json, const px_world *world, const char *const *argv,
                           uint64_t seed, const char *started) {
    px_json_integer(json, "format_version", PX_FORMAT_VERSION);
    px_json_string(json, "version", PX_VERSION);
    px_json_string(json, "commit", PX_COMMIT);
    px_json_strings(json, "command", argv);
    px_json_integer(json, "seed", seed);
    px_json_string(json, "started", started);
    char mpi[256];
    px_mpi_version(mpi, sizeof mpi);
    px_json_string(json, "compiler", COMPILER);
    px_json_string(json, "flags", PX_CFLAGS);
    px_json_string(json, "disable", px_cpu_disabled().text);
    px_json_string(json, "mpi", mpi);
    px_json_string(json, "gmp", gmp_version);
    px_libraries_json(json);
    write_ranks(json, world);
    write_conditions(json, &world->place);
    px_json_string(json, "slurm_job", or_null(getenv("SLURM_JOB_ID")));
    px_json_bool(json, "simulated", world->simulated);
}
