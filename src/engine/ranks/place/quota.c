#include "ranks/place/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
        if (strcmp(strsep(&list, ",\n"), "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* Finds the process's group in lines such as "4:cpu,cpuacct:/a/b" or, for version 2, "0::/a/b". */
static void find_group(char group[PATH_MAX], const char *proc, bool version_2) {
    char line[PATH_MAX];
    FILE *file = open_in(proc, "cgroup");
    group[0] = '\0';
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && (version_2 ? *controllers == '\0' : lists_cpu(controllers))) {
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
        }
    }
    if (file) {
        fclose(file);
    }
}

/* Undoes mountinfo's octal escapes in place. systemd's names often hold a backslash. */
static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++) {
        const bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0' : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return text;
}

/* Walks from the process's group up to the mount point. That shows the group `root`, which in a
 * container is often the container's own. */
static double mount_quota(const char *proc, const char *root, const char *point, bool version_2) {
    char group[PATH_MAX];
    char folder[PATH_MAX];
    find_group(group, proc, version_2);
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, hidden) != 0 || (group[hidden] != '/' && group[hidden] != '\0') ||
        snprintf(folder, sizeof folder, "%s%s", point, group + hidden) >= PATH_MAX) {
        return 0;
    }
    double quota = own_quota(folder, version_2);
    for (char *slash; (slash = strrchr(folder + strlen(point), '/'));) {
        *slash = '\0';
        quota = tighter(quota, own_quota(folder, version_2));
    }
    return quota;
}

/* A line of mountinfo is "ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS". */
double px_cpu_quota(const char *proc) {
    char line[2 * PATH_MAX];
    double quota = 0;
    FILE *mounts = open_in(proc, "mountinfo");
    while (mounts && fgets(line, sizeof line, mounts)) {
        const bool version_2 = strstr(line, " - cgroup2 ") != NULL;
        if (!version_2 && !(strstr(line, " - cgroup ") && lists_cpu(strrchr(line, ' ') + 1))) {
            continue;
        }
        char *fields[5];
        char *rest = line;
        for (size_t i = 0; i < 5; i++) {
            fields[i] = strsep(&rest, " ");
        }
        if (rest) {
            quota = tighter(quota,
                            mount_quota(proc, unescape(fields[3]), unescape(fields[4]), version_2));
        }
    }
    if (mounts) {
        fclose(mounts);
    }
    return quota;
}
