/* The CPU time that Linux's control groups allow this process. */
#ifndef PX_QUOTA_H
#define PX_QUOTA_H

/* In cores: the tightest quota of the process's control group and its visible ancestors, in
 * version 1 or 2. It is 0 if there is none. `proc` is /proc/self, or a folder with such files as
 * its `cgroup` and `mountinfo`. */
double px_cpu_quota(const char *proc);

#endif
