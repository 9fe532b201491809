/* Where ranks run, and whether they have a core each. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/limbs.h"
#include "base/threads/placement.h"
#include "ranks/place/quota.h"
#include "ranks/transport/transport.h"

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

/* A hypervisor may give processors of several generations one model name. */
static void probe_generation(px_place *place) {
    char family[12];
    char model[12];
    if (read_line("/proc/cpuinfo", "cpu family", family, sizeof family) &&
        read_line("/proc/cpuinfo", "model\t", model, sizeof model)) {
        snprintf(place->cpu_generation, sizeof place->cpu_generation, "family %s, model %s", family,
                 model);
    }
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

static void add_cpu(uint64_t *set, int cpu) {
    set[cpu / 64] |= (uint64_t)1 << (cpu % 64);
}

static void probe_cpus(px_place *place) {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    for (int cpu = 0, found = 0; cpu < PX_MAX_CPUS; cpu++) {
        if (known ? !CPU_ISSET(cpu, &allowed) : cpu >= place->machine_cpus) {
            continue;
        }
        add_cpu(place->cpus, cpu);
        add_cpu(place->cores, px_core_of(cpu));
        if (found++ == 0) {
            char path[96];
            snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
                     cpu);
            read_line(path, "", place->governor, sizeof place->governor);
            place->socket = px_socket_of(cpu);
        } else if (px_socket_of(cpu) != place->socket) {
            place->socket = -1;
        }
    }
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
    probe_generation(place);
    place->machine = probe_machine(place->host);
    place->machine_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    place->cpu_quota = px_cpu_quota("/proc/self", "/sys/fs/cgroup");
    if (getloadavg(&place->load, 1) != 1) {
        place->load = -1;
    }
    probe_cpus(place);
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

static int count_members(const uint64_t *set) {
    int count = 0;
    for (size_t i = 0; i < PX_CPU_WORDS; i++) {
        count += __builtin_popcountll(set[i]);
    }
    return count;
}

int px_place_cpu_count(const px_place *place) {
    return count_members(place->cpus);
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

/* The CPUs, or the physical cores, that one rank may use. */
typedef struct {
    uint64_t machine;
    uint64_t set[PX_CPU_WORDS];
    int rank;
} binding;

static int compare_sets(const binding *a, const binding *b) {
    return memcmp(a, b, offsetof(binding, rank));
}

static int compare_bindings(const void *left, const void *right) {
    const binding *a = left;
    const binding *b = right;
    const int order = compare_sets(a, b);
    return order ? order : a->rank - b->rank;
}

/* Grouped by machine and then by set, and each group in the order of its ranks. */
static binding *sort_bindings(const px_place *places, int count, bool physical) {
    binding *sorted = px_alloc((size_t)count, sizeof *sorted);
    if (sorted) {
        for (int i = 0; i < count; i++) {
            sorted[i] = (binding){places[i].machine, .rank = i};
            memcpy(sorted[i].set, physical ? places[i].cores : places[i].cpus, sizeof sorted->set);
        }
        qsort(sorted, (size_t)count, sizeof *sorted, compare_bindings);
    }
    return sorted;
}

bool px_place_indices(int *indices, const px_place *places, int count) {
    binding *sorted = sort_bindings(places, count, false);
    if (!sorted) {
        return false;
    }
    for (int i = 0, index = 0; i < count; i++) {
        index = i > 0 && compare_sets(&sorted[i - 1], &sorted[i]) == 0 ? index + 1 : 0;
        indices[sorted[i].rank] = index;
    }
    px_free(sorted);
    return true;
}

/* Whether these sorted ranks of one machine want more than it gives them. */
static bool machine_is_short(const px_place *places, const binding *ranks, int count, int threads) {
    uint64_t together[PX_CPU_WORDS] = {0};
    for (int i = 0, alike = 0; i < count; i++) {
        alike = i > 0 && compare_sets(&ranks[i - 1], &ranks[i]) == 0 ? alike + 1 : 1;
        const double quota = places[ranks[i].rank].cpu_quota;
        if (alike * threads > count_members(ranks[i].set) ||
            (quota > 0 && count * threads > quota)) {
            return true;
        }
        for (size_t j = 0; j < PX_CPU_WORDS; j++) {
            together[j] |= ranks[i].set[j];
        }
    }
    return count * threads > count_members(together);
}

static bool is_short(const px_world *world, int ranks, int threads, bool physical) {
    if (world->simulated) {
        return false;
    }
    if (ranks * threads == 1) {
        return world->place.cpu_quota > 0 && world->place.cpu_quota < 1;
    }
    binding *sorted = sort_bindings(world->places, ranks, physical);
    bool lacking = !sorted;
    for (int first = 0, end = 0; first < ranks && !lacking; first = end) {
        while (end < ranks && sorted[end].machine == sorted[first].machine) {
            end++;
        }
        lacking = machine_is_short(world->places, sorted + first, end - first, threads);
    }
    px_free(sorted);
    return lacking;
}

bool px_world_oversubscribed(const px_world *world, int ranks, int threads) {
    return is_short(world, ranks, threads, false);
}

bool px_world_shares_cores(const px_world *world, int ranks, int threads) {
    return is_short(world, ranks, threads, true);
}
