#include "base/threads/placement.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local int pins;
static _Thread_local cpu_set_t unpinned;

static bool read_unpinned(cpu_set_t *set) {
    if (pins > 0) {
        *set = unpinned;
        return true;
    }
    return sched_getaffinity(0, sizeof *set, set) == 0;
}

int px_core_of(int cpu) {
    char text[96];
    snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    FILE *file = fopen(text, "re");
    if (!file) {
        return cpu;
    }
    const long first = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : cpu;
    fclose(file);
    return first >= 0 && first < cpu ? (int)first : cpu;
}

int px_usable_cpus(int *cpus, int most) {
    cpu_set_t left;
    if (!read_unpinned(&left)) {
        return 0;
    }
    int count = 0;
    while (count < most && CPU_COUNT(&left) > 0) {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        for (int cpu = 0; cpu < CPU_SETSIZE && count < most; cpu++) {
            if (!CPU_ISSET(cpu, &left)) {
                continue;
            }
            const int core = px_core_of(cpu);
            if (!CPU_ISSET(core, &cores)) {
                CPU_SET(core, &cores);
                CPU_CLR(cpu, &left);
                cpus[count++] = cpu;
            }
        }
    }
    return count;
}

void px_pin(int cpu) {
    if (!read_unpinned(&unpinned)) {
        return;
    }
    pins++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

void px_unpin(void) {
    if (pins > 0 && --pins == 0) {
        sched_setaffinity(0, sizeof unpinned, &unpinned);
    }
}

void px_start_unpinned(pthread_attr_t *attributes) {
    if (pins > 0) {
        pthread_attr_setaffinity_np(attributes, sizeof unpinned, &unpinned);
    }
}
