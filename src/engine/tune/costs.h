/* What the cost models know of a machine, as plain data. Every time is in seconds. */
#ifndef PX_TUNE_COSTS_H
#define PX_TUNE_COSTS_H

#include <stddef.h>

/* Wider tables leave the cache, and the models do not see that. */
enum { PX_WIDEST_CHOSEN = 8 };

/* Of one group's operations. */
typedef struct {
    double dbl, add, add_prepared;
    double table_fixed, table_entry; /* n > 1 odd multiples cost table_fixed + n * table_entry */
    double ladder_step;
    double split;   /* of a scalar into two halves */
    double product; /* of a dependent chain of modular multiplications */
    double convert; /* one load and one store */
    double set_up;  /* of the group, for a new modulus */
    size_t element_bytes;
} px_costs;

enum { PX_WIDEST_LANES = 8 };

/* Up to `width` requests in vector lanes take fixed + bits * per_bit together. */
typedef struct {
    int width; /* 0 without lanes */
    double fixed, per_bit;
    double
        saved[PX_WIDEST_LANES + 1]; /* the share of that which so many save in a narrow register */
} px_lanes_costs;

static inline double px_lanes_seconds(const px_lanes_costs *costs, size_t count, double bits) {
    return (costs->fixed + bits * costs->per_bit) * (1 - costs->saved[count]);
}

/* A batch of n additions takes batch_fixed + n * add. */
typedef struct {
    double add, batch_fixed;
    double load, unload; /* of one value */
    size_t row_bytes;    /* 0 if there is no such adder, or it may not be used */
    size_t batch;
} px_adder_costs;

/* How fast one processor is beside rank 0. */
typedef struct {
    double usual;   /* its time for some work, over rank 0's */
    double slowest; /* the same in its slowest trial */
    double stall;   /* how long another program keeps its core at a time; 0 if none does */
} px_pace;

/* The path between two processors. */
typedef struct {
    double latency, latency_per_byte;
    double send, send_per_byte;
} px_link;

/* From the start of a send until the message has arrived. */
static inline double px_arrival_seconds(const px_link *link, size_t bytes) {
    return link->latency + (double)bytes * link->latency_per_byte;
}

/* What one of a stream of sends costs the sender. */
static inline double px_send_seconds(const px_link *link, size_t bytes) {
    return link->send + (double)bytes * link->send_per_byte;
}

/* For each byte of a long stream of messages. */
static inline double px_stream_seconds(const px_link *link) {
    return link->latency_per_byte > link->send_per_byte ? link->latency_per_byte
                                                        : link->send_per_byte;
}

/* The ranks of a launch, or the threads of rank 0. */
typedef struct {
    const px_pace *paces; /* of the first `paced`; valid on rank 0 only */
    int paced;
    double contention; /* the share by which rank 0 slows when the others compute */
    int first_remote;  /* the first rank on another node than rank 0; 0 if there is none */
    px_link local, remote;
} px_processors;

/* The slowest link from rank 0 to any of the first `count` processors. */
static inline const px_link *px_link_among(const px_processors *processors, int count) {
    return processors->first_remote > 0 && count > processors->first_remote ? &processors->remote
                                                                            : &processors->local;
}

/* The paces of the first `count` processors, or NULL if they are taken to be equal. */
static inline const px_pace *px_paces_of(const px_processors *processors, int count) {
    return count <= processors->paced ? processors->paces : NULL;
}

/* The pace by which work is dealt to one of several equal groups of processors: that of its
 * slowest, within bounds, so that every group keeps some work and its pace stays known. */
static inline double px_group_pace(const px_pace *paces, int group, int size) {
    enum { MOST_UNEQUAL = 4 };
    double slowest = paces ? 1.0 / MOST_UNEQUAL : 1;
    for (int i = group * size; paces && i < (group + 1) * size; i++) {
        slowest = paces[i].usual > slowest ? paces[i].usual : slowest;
    }
    return slowest < MOST_UNEQUAL ? slowest : MOST_UNEQUAL;
}

#endif
