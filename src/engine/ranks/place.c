/* Where ranks run, and whether they have a core each. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/limbs.h"
#include "base/threads/placement.h"
#include "ranks/transport/transport.h"

typedef struct {
    char text[96];
} setting;

/* The rest of the first line that starts with `key`, after any colon and blanks, in the file whose
 * path has this format. It is empty if there is no such line. */
__attribute__((format(printf, 2, 3))) static setting read_setting(const char *key,
                                                                  const char *format, ...) {
    char path[PATH_MAX + 32];
    PX_FORMAT_INTO(path, sizeof path, format);
    FILE *file = fopen(path, "re");
    char line[512];
    setting found = {""};
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            const char *value = line + strlen(key);
            value += strspn(value, " \t:");
            snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(value, "\n"), value);
            break;
        }
    }
    if (file) {
        fclose(file);
    }
    return found;
}

/* The quota of the one control group in this folder. Version 2 has its period on the same line,
 * and the word "max" for no limit. */
static double own_quota(const char *folder, bool version_2) {
    const setting limits =
        read_setting("", "%s/%s", folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us");
    char *rest = NULL;
    const long limit = strtol(limits.text, &rest, 10);
    const long period =
        strtol(version_2 ? rest : read_setting("", "%s/cpu.cfs_period_us", folder).text, NULL, 10);
    return limit > 0 && period > 0 ? (double)limit / (double)period : INFINITY;
}

/* Whether a comma-separated list has the item "cpu". The list is overwritten. */
static bool lists_cpu(char *list) {
    while (list) {
        if (strcmp(strsep(&list, ","), "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* Walks from a group up to the mount point. A container's mount may start at its own group, and so
 * lack the first parts of the path. */
static double group_quota(const char *mounts, const char *group, bool version_2) {
    char folder[PATH_MAX];
    const int top = snprintf(folder, sizeof folder, "%s%s", mounts, version_2 ? "" : "/cpu");
    for (; *group; group = strchrnul(group + 1, '/')) {
        snprintf(folder + top, sizeof folder - (size_t)top, "%s", group);
        if (access(folder, F_OK) == 0) {
            break;
        }
        folder[top] = '\0';
    }
    double quota = own_quota(folder, version_2);
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        quota = fmin(quota, own_quota(folder, version_2));
    }
    return quota;
}

/* A membership is a line such as "4:cpu,cpuacct:/a/b" or, for version 2, "0::/a/b". */
double px_cpu_quota(const char *memberships, const char *mounts) {
    char line[PATH_MAX];
    double quota = INFINITY;
    FILE *file = fopen(memberships, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && (!*controllers || lists_cpu(controllers))) {
            quota = fmin(quota, group_quota(mounts, strsep(&rest, "\n"), !*controllers));
        }
    }
    if (file) {
        fclose(file);
    }
    return isfinite(quota) ? quota : 0;
}

/* A hypervisor may give processors of several generations one model name. */
static void probe_generation(px_place *place) {
    const setting family = read_setting("cpu family", "/proc/cpuinfo");
    const setting model = read_setting("model\t", "/proc/cpuinfo");
    if (*family.text && *model.text) {
        snprintf(place->cpu_generation, sizeof place->cpu_generation, "family %.11s, model %.11s",
                 family.text, model.text);
    }
}

static void probe_model(px_place *place) {
    const setting name = read_setting("model name", "/proc/cpuinfo");
    const setting maker =
        *name.text ? (setting){""} : read_setting("CPU implementer", "/proc/cpuinfo");
    if (*maker.text) {
        snprintf(place->cpu_model, sizeof place->cpu_model, "Arm %.23s part %.23s", maker.text,
                 read_setting("CPU part", "/proc/cpuinfo").text);
    } else {
        snprintf(place->cpu_model, sizeof place->cpu_model, "%s",
                 *name.text ? name.text : "unknown");
    }
}

/* Containers and a private Slurm give one machine many host names, but one boot id. */
static uint64_t probe_machine(const char *host) {
    const setting id = read_setting("", "/proc/sys/kernel/random/boot_id");
    uint64_t hash = 0;
    for (const char *c = *id.text ? id.text : host; *c; c++) {
        hash = hash * 1000003 + (unsigned char)*c;
    }
    return hash;
}

int px_socket_of(int cpu) {
    const setting id =
        read_setting("", "/sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
    return *id.text ? (int)strtol(id.text, NULL, 10) : -1;
}

static void probe_cpus(px_place *place) {
    const bool known = sched_getaffinity(0, sizeof place->cpus, &place->cpus) == 0;
    for (int cpu = 0, found = 0; cpu < PX_MAX_CPUS; cpu++) {
        if (known ? !CPU_ISSET(cpu, &place->cpus) : cpu >= place->machine_cpus) {
            continue;
        }
        CPU_SET(cpu, &place->cpus);
        CPU_SET(px_core_of(cpu), &place->cores);
        if (found++ == 0) {
            const setting governor =
                read_setting("", "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
            snprintf(place->governor, sizeof place->governor, "%.31s", governor.text);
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
    place->cpu_quota = px_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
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

void px_place_binding(const px_place *place, char *text, size_t size) {
    size_t used = 0;
    text[0] = '\0';
    for (int cpu = 0; cpu < PX_MAX_CPUS && used < size; cpu++) {
        if (!CPU_ISSET(cpu, &place->cpus)) {
            continue;
        }
        const int first = cpu;
        while (cpu + 1 < PX_MAX_CPUS && CPU_ISSET(cpu + 1, &place->cpus)) {
            cpu++;
        }
        used += (size_t)snprintf(text + used, size - used, "%s%d", used ? "," : "", first);
        if (cpu > first && used < size) {
            used += (size_t)snprintf(text + used, size - used, "-%d", cpu);
        }
    }
}

/* The most threads that `last` and the earlier ranks of its machine can each have, with a CPU or a
 * physical core for every thread. Sets how many of those ranks may use the same ones as `last`. */
static int threads_that_fit(const px_place *places, int last, bool physical, int *alike) {
    const cpu_set_t *own = physical ? &places[last].cores : &places[last].cpus;
    cpu_set_t together = *own;
    double quota = INFINITY;
    int ranks = 0;
    *alike = 0;
    for (int i = last; i >= 0; i = places[i].previous, ranks++) {
        const cpu_set_t *set = physical ? &places[i].cores : &places[i].cpus;
        *alike += CPU_EQUAL(set, own);
        CPU_OR(&together, &together, set);
        quota = places[i].cpu_quota > 0 ? fmin(quota, places[i].cpu_quota) : quota;
    }
    return (int)fmin(fmin(CPU_COUNT(&together), quota) / ranks, (double)CPU_COUNT(own) / *alike);
}

void px_places_share_out(px_place *places, int count) {
    int with_cpus = INT_MAX;
    int with_cores = INT_MAX;
    for (int i = 0, alike = 0; i < count; i++) {
        px_place *place = &places[i];
        place->previous = i - 1;
        while (place->previous >= 0 && places[place->previous].machine != place->machine) {
            place->previous--;
        }
        const int cores = threads_that_fit(places, i, true, &alike);
        const int cpus = threads_that_fit(places, i, false, &alike);
        place->threads_with_cores = with_cores = PX_MIN(with_cores, cores);
        place->threads_with_cpus = with_cpus = PX_MIN(with_cpus, cpus);
        place->index = alike - 1;
    }
}

bool px_world_oversubscribed(const px_world *world, int ranks, int threads) {
    return !world->simulated && threads > world->places[ranks - 1].threads_with_cpus;
}

bool px_world_shares_cores(const px_world *world, int ranks, int threads) {
    return !world->simulated && ranks > 0 && threads > world->places[ranks - 1].threads_with_cores;
}
