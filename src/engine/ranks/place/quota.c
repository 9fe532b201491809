#include "ranks/place/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Reads the first two numbers of a file. What is missing, or is the word "max", reads as 0. */
static void read_numbers(long numbers[2], const char *folder, const char *name) {
    char line[64];
    FILE *file = open_in(folder, name);
    numbers[0] = numbers[1] = 0;
    if (file && fgets(line, sizeof line, file)) {
        char *rest;
        numbers[0] = strtol(line, &rest, 10);
        numbers[1] = strtol(rest, NULL, 10);
    }
    if (file) {
        fclose(file);
    }
}

/* The quota of the one control group in this folder, or 0. */
static double own_quota(const char *folder, bool version_2) {
    long limit[2];
    read_numbers(limit, folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us");
    if (!version_2) {
        long period[2];
        read_numbers(period, folder, "cpu.cfs_period_us");
        limit[1] = period[0];
    }
    return limit[0] > 0 && limit[1] > 0 ? (double)limit[0] / (double)limit[1] : 0;
}

static double tighter(double a, double b) {
    return a == 0 || (b > 0 && b < a) ? b : a;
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
        quota = tighter(quota, own_quota(folder, version_2));
    }
    return quota;
}

/* A membership is a line such as "4:cpu,cpuacct:/a/b" or, for version 2, "0::/a/b". */
double px_cpu_quota(const char *proc, const char *mounts) {
    char line[PATH_MAX];
    double quota = 0;
    FILE *file = open_in(proc, "cgroup");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && (!*controllers || lists_cpu(controllers))) {
            quota = tighter(quota, group_quota(mounts, strsep(&rest, "\n"), !*controllers));
        }
    }
    if (file) {
        fclose(file);
    }
    return quota;
}
