/* The work that a method is chosen for, and what `auto` knows of the machine for that work. The
 * meter fills a profile, and tests make one up. */
#ifndef PX_PROFILE_H
#define PX_PROFILE_H

#include "arith/group/group.h"
#include "arith/lanes/lanes.h"
#include "arith/workload/workload.h"
#include "ranks/world.h"
#include "tune/costs.h"
#include "tune/method.h"

typedef struct {
    const px_workload *workload;
    const px_domain *domain; /* of several moduli, the largest */
    const px_value *sample;  /* a point to time the curve on, if it has no generator */
    size_t bits;             /* of the longest scalar, at least 1 */
    double mean_bits;        /* of all the scalars, where that matters; otherwise 0 */
    size_t count;            /* tasks in one run */
    size_t moduli;           /* that each run must set up; 0 if all have the domain's modulus */
    bool moduli_recur;       /* every run has the same moduli */
    double density;          /* 0 for the recoding's own */
    double sparsity; /* if not 0, the scalars are short and only this share of their bits is set */
    double phi;      /* 0 to measure it */
    bool virtual_ranks; /* plan for any number of equal ranks, whose messages are free */
    bool shares_queue;  /* with other work, on all the ranks that the method offers */
    bool cancellable;   /* a long run must poll the world's px_cancel */
} px_work;

enum { PX_MAX_TIMED_KERNELS = 24 };

/* One kernel on the work's domain. */
typedef struct {
    const px_kernel *kernel;
    int team;             /* threads that share each multiplication or ladder step */
    int ranks_with_cores; /* the most ranks that have a core for each of those; 0 if not one has */
    const char *coords;   /* resolved */
    px_costs costs;
    size_t split_bits;
    uint64_t recodings; /* bit i: px_recodings[i] fits the group */
} px_kernel_profile;

typedef struct {
    px_kernel_profile kernels[PX_MAX_TIMED_KERNELS];
    size_t kernel_count;
    const px_lanes_kernel *lanes_kernel; /* NULL if no lanes suit the work */
    px_lanes_costs lanes;
    px_processors ranks, threads;
    int threads_with_cores; /* on rank 0 */
} px_profile;

/* Refuses a kernel, coordinates, ranks or threads that do not suit the work or the launch. */
bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error);

/* The most threads, up to those that the method offers, that have a core each on rank 0. */
int px_threads_with_cores(const px_world *world, const px_method *method);

/* Lists the kernels and teams that could serve this method and work, without their costs. */
void px_profile_list_kernels(px_profile *profile, const px_world *world, const px_method *method,
                             const px_work *work);

/* The kernel that is fastest for its set-up and so many doublings and additions. */
const px_kernel_profile *px_fastest_kernel(const px_profile *profile, double doublings,
                                           double additions);

/* NULL if there are no lanes of this name. */
const px_lanes_kernel *px_lanes_find(const char *name);
/* The lanes that the method names. If it names no kernel, the widest that can serve. Or NULL. */
const px_lanes_kernel *px_lanes_for(const px_method *method, const px_domain *domain,
                                    const px_world *world);

#endif
