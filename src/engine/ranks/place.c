/* Where ranks run, and whether they have a core each. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/limbs.h"
#include "ranks/quota.h"
#include "ranks/transport.h"

/* The rest of the file's first line that starts with `key`, after any colon and blanks. */
static bool read_line(const char *path, const char *key, char *text, size_t size) {
    FILE *file = fopen(path, "r");
    char line[512];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            const char *value = line + strlen(key);
            value += strspn(value, " \t:");
            snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
            found = true;
        }
    }
    if (file) {
        fclose(file);
    }
    return found;
}

static void probe_model(px_place *place) {
    char maker[24] = "";
    char part[24] = "";
    if (read_line("/proc/cpuinfo", "model name", place->cpu_model, sizeof place->cpu_model)) {
        return;
    }
    if (read_line("/proc/cpuinfo", "CPU implementer", maker, sizeof maker) &&
        read_line("/proc/cpuinfo", "CPU part", part, sizeof part)) {
        snprintf(place->cpu_model, sizeof place->cpu_model, "Arm %s part %s", maker, part);
    } else {
        snprintf(place->cpu_model, sizeof place->cpu_model, "unknown");
    }
}

/* Containers and a private Slurm give one machine many host names, but one boot id. */
static uint64_t probe_machine(const char *host) {
    char id[64];
    const bool known = read_line("/proc/sys/kernel/random/boot_id", "", id, sizeof id);
    uint64_t hash = 0;
    for (const char *c = known ? id : host; *c; c++) {
        hash = hash * 1000003 + (unsigned char)*c;
    }
    return hash;
}

static bool has_cpu(const px_place *place, int cpu) {
    return cpu < PX_MAX_CPUS && (place->cpus[cpu / 64] >> (cpu % 64) & 1);
}

int px_socket_of(int cpu) {
    char path[96];
    char text[16];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
    return read_line(path, "", text, sizeof text) ? (int)strtol(text, NULL, 10) : -1;
}

static int probe_socket(const px_place *place) {
    int socket = -1;
    for (int cpu = 0; cpu < PX_MAX_CPUS; cpu++) {
        if (!has_cpu(place, cpu)) {
            continue;
        }
        const int own = px_socket_of(cpu);
        if (own < 0 || (socket >= 0 && own != socket)) {
            return -1;
        }
        socket = own;
    }
    return socket;
}

void px_place_probe(px_place *place) {
    memset(place, 0, sizeof *place);
#ifdef PX_SIMULATED
    char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
    int length = 0;
    MPI_Get_processor_name(name, &length);
    memcpy(place->host, name, PX_MIN((size_t)length, sizeof place->host - 1));
#else
    gethostname(place->host, sizeof place->host - 1);
    const char *node = getenv("SLURMD_NODENAME");
    snprintf(place->slurm_node, sizeof place->slurm_node, "%s", node ? node : "");
#endif
    probe_model(place);
    place->machine = probe_machine(place->host);
    place->machine_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    place->cpu_quota = px_cpu_quota("/proc/self");
    if (getloadavg(&place->load, 1) != 1) {
        place->load = -1;
    }
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    int first = 0;
    for (int cpu = PX_MAX_CPUS - 1; cpu >= 0; cpu--) {
        if (known ? CPU_ISSET(cpu, &allowed) : cpu < place->machine_cpus) {
            place->cpus[cpu / 64] |= (uint64_t)1 << (cpu % 64);
            first = cpu;
        }
    }
    place->socket = probe_socket(place);
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", first);
    read_line(path, "", place->governor, sizeof place->governor);
}

const char *px_place_node(const px_place *place) {
    return *place->slurm_node ? place->slurm_node : place->host;
}

void px_places_drop_inherited_node(px_place *places, int count) {
    bool inherited = false;
    for (int i = 1; i < count; i++) {
        inherited |= places[i].machine != places[0].machine &&
                     strcmp(places[i].slurm_node, places[0].slurm_node) == 0;
    }
    for (int i = count - 1; inherited && i >= 0; i--) {
        if (strcmp(places[i].slurm_node, places[0].slurm_node) == 0) {
            places[i].slurm_node[0] = '\0';
        }
    }
}

int px_place_cpu_count(const px_place *place) {
    int count = 0;
    for (size_t i = 0; i < PX_COUNT(place->cpus); i++) {
        count += __builtin_popcountll(place->cpus[i]);
    }
    return count;
}

void px_place_binding(const px_place *place, char *text, size_t size) {
    size_t used = 0;
    text[0] = '\0';
    for (int cpu = 0; cpu < PX_MAX_CPUS && used < size; cpu++) {
        if (!has_cpu(place, cpu)) {
            continue;
        }
        const int first = cpu;
        while (has_cpu(place, cpu + 1)) {
            cpu++;
        }
        used += (size_t)snprintf(text + used, size - used, "%s%d", used ? "," : "", first);
        if (cpu > first && used < size) {
            used += (size_t)snprintf(text + used, size - used, "-%d", cpu);
        }
    }
}

static int compare_bindings(const px_place *a, const px_place *b) {
    if (a->machine != b->machine) {
        return a->machine < b->machine ? -1 : 1;
    }
    return memcmp(a->cpus, b->cpus, sizeof a->cpus);
}

static int compare_places(const void *left, const void *right) {
    const px_place *a = *(const px_place *const *)left;
    const px_place *b = *(const px_place *const *)right;
    const int order = compare_bindings(a, b);
    return order ? order : (a > b) - (a < b);
}

/* By machine, then CPUs, then rank. */
static const px_place **sort_places(const px_place *places, int count) {
    const px_place **sorted = px_alloc((size_t)count, sizeof(px_place *));
    if (sorted) {
        for (int i = 0; i < count; i++) {
            sorted[i] = &places[i];
        }
        qsort(sorted, (size_t)count, sizeof(px_place *), compare_places);
    }
    return sorted;
}

bool px_place_indices(int *indices, const px_place *places, int count) {
    const px_place **sorted = sort_places(places, count);
    if (!sorted) {
        return false;
    }
    for (int i = 0, index = 0; i < count; i++) {
        index = i > 0 && compare_bindings(sorted[i - 1], sorted[i]) == 0 ? index + 1 : 0;
        indices[sorted[i] - places] = index;
    }
    px_free(sorted);
    return true;
}

/* Whether these sorted ranks of one machine want more than it gives them. */
static bool machine_is_short(const px_place *const *places, int count, int threads) {
    px_place together = {0};
    for (int i = 0, alike = 0; i < count; i++) {
        alike = i > 0 && compare_bindings(places[i - 1], places[i]) == 0 ? alike + 1 : 1;
        const double quota = places[i]->cpu_quota;
        if (alike * threads > px_place_cpu_count(places[i]) ||
            (quota > 0 && count * threads > quota)) {
            return true;
        }
        for (size_t j = 0; j < PX_COUNT(together.cpus); j++) {
            together.cpus[j] |= places[i]->cpus[j];
        }
    }
    return count * threads > px_place_cpu_count(&together);
}

bool px_world_oversubscribed(const px_world *world, int ranks, int threads) {
    if (world->simulated) {
        return false;
    }
    if (ranks * threads == 1) {
        return world->place.cpu_quota > 0 && world->place.cpu_quota < 1;
    }
    const px_place **sorted = sort_places(world->places, ranks);
    bool lacking = !sorted;
    for (int first = 0, end = 0; first < ranks && !lacking; first = end) {
        while (end < ranks && sorted[end]->machine == sorted[first]->machine) {
            end++;
        }
        lacking = machine_is_short(sorted + first, end - first, threads);
    }
    px_free(sorted);
    return lacking;
}
