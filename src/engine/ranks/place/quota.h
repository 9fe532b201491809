/* The CPU time that Linux's control groups allow this process. */
#ifndef PX_QUOTA_H
#define PX_QUOTA_H

/* In cores: the tightest quota of the process's control group and its visible ancestors, in
 * version 1 or 2. It is 0 if there is none. Outside tests, `proc` is /proc/self and `mounts` is
 * /sys/fs/cgroup. */
double px_cpu_quota(const char *proc, const char *mounts);

#endif
