/* What `auto` knows of the machine, as plain data. measure/ fills it, and tests make it up. */
#ifndef PX_PROFILE_H
#define PX_PROFILE_H

#include "choose/recipe.h"

enum { PX_MAX_TIMED_KERNELS = 24 };

/* One kernel on the work's domain. */
typedef struct {
    const px_kernel *kernel;
    int team;             /* threads that share each product or ladder step */
    int ranks_with_cores; /* the most ranks that have a core for each of those; 0 if not one has */
    const char *coords;   /* resolved */
    px_costs costs;       /* without those of messages */
    size_t split_bits;
    uint64_t recodings; /* bit i: px_recodings[i] fits the group */
} px_kernel_profile;

/* A message of n bytes arrives after latency + n * latency_per_byte seconds. One of a stream takes
 * send + n * send_per_byte from its sender. */
typedef struct {
    double latency, latency_per_byte;
    double send, send_per_byte;
} px_message_costs;

/* The ranks of a launch, or the threads of rank 0. */
typedef struct {
    const px_pace *paces; /* of the first `paced`; NULL if unknown */
    int paced;
    double contention; /* the share by which rank 0 slows when the others compute */
    int first_remote;  /* the first rank on another node than rank 0; 0 if there is none */
    px_message_costs local, remote;
} px_processors;

typedef struct {
    px_kernel_profile kernels[PX_MAX_TIMED_KERNELS];
    size_t kernel_count;
    const px_lanes_kernel *lanes_kernel; /* NULL if no lanes suit the work */
    px_lanes_costs lanes;
    px_processors ranks, threads;
    int threads_with_cores; /* on rank 0 */
} px_profile;

/* Lists in the profile the kernels, teams and lanes that could serve this method and work on
 * processors with these PX_CPU_* features. Their costs are left to be measured. */
void px_profile_list_kernels(px_profile *profile, const px_method *method, const px_work *work,
                             unsigned features);

/* Sets costs->message and costs->send, for one element among the first `count` processors. */
void px_add_message_costs(px_costs *costs, const px_processors *processors, int count);

#endif
