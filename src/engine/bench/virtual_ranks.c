/* Virtual ranks are threads of which one runs at a time, under one lock. They change over only when
 * a receive must wait. Each message carries its sender's longest path of operations, and the
 * receiver keeps the longer of that and its own. */
#include <pthread.h>
#include <stdlib.h>

#include "bench/count.h"

enum { STACK_BYTES = 1 << 20 };

typedef struct message {
    struct message *next;
    int from;
    px_counts path;
    char data[];
} message;

typedef struct machine machine;

typedef struct {
    machine *machine;
    px_worker *worker;
    pthread_t thread;
    pthread_cond_t arrival;
    message *inbox, **inbox_end;
    px_counts path;
} virtual_rank;

struct machine {
    pthread_mutex_t lock;
    virtual_rank *ranks;
    const px_schedule *schedule;
    size_t batch;
    px_counts *counts, *totals;
    double phi;
    bool failed;
};

static void add_counts(px_counts *r, const px_counts *a) {
    r->doublings += a->doublings;
    r->additions += a->additions;
    r->products += a->products;
    r->squarings += a->squarings;
    r->inversions += a->inversions;
}

/* Puts what was counted since the lock was taken down to this rank. */
static void attribute_counts(virtual_rank *self) {
    machine *s = self->machine;
    add_counts(&s->totals[self - s->ranks], s->counts);
    add_counts(&self->path, s->counts);
    *s->counts = (px_counts){0};
}

/* Ends this rank, and any that waits or comes to wait. */
static _Noreturn void fail(machine *s, int size) {
    s->failed = true;
    for (int i = 0; i < size; i++) {
        pthread_cond_signal(&s->ranks[i].arrival);
    }
    pthread_mutex_unlock(&s->lock);
    pthread_exit(NULL);
}

static void virtual_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    virtual_rank *self = comm->state;
    virtual_rank *other = &self->machine->ranks[to];
    attribute_counts(self);
    message *sent = malloc(sizeof *sent + bytes);
    if (!sent) {
        fail(self->machine, comm->size);
    }
    *sent = (message){.from = comm->rank, .path = self->path};
    memcpy(sent->data, data, bytes);
    *other->inbox_end = sent;
    other->inbox_end = &sent->next;
    pthread_cond_signal(&other->arrival);
}

static double weight(const px_counts *counts, double phi) {
    return (double)counts->doublings + phi * (double)counts->additions;
}

static void virtual_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    virtual_rank *self = comm->state;
    machine *s = self->machine;
    attribute_counts(self);
    message **link = &self->inbox;
    while (!*link || (*link)->from != from) {
        if (*link) {
            link = &(*link)->next;
        } else if (s->failed) {
            fail(s, 0);
        } else {
            pthread_cond_wait(&self->arrival, &s->lock);
        }
    }
    message *received = *link;
    *link = received->next;
    self->inbox_end = received->next ? self->inbox_end : link;
    memcpy(data, received->data, bytes);
    if (weight(&received->path, s->phi) > weight(&self->path, s->phi)) {
        self->path = received->path;
    }
    free(received);
}

static void *run_rank(void *argument) {
    virtual_rank *self = argument;
    machine *s = self->machine;
    pthread_mutex_lock(&s->lock);
    if (!s->failed) {
        s->schedule->run(self->worker, s->batch);
        attribute_counts(self);
    }
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

bool px_run_virtual_ranks(px_counts *totals, const px_schedule *schedule, px_worker *workers,
                          int size, size_t batch, px_counts *counts, double phi, px_error *error) {
    machine s = {PTHREAD_MUTEX_INITIALIZER, .schedule = schedule, batch, counts, totals, phi};
    s.ranks = px_alloc((size_t)size, sizeof *s.ranks);
    if (!s.ranks) {
        return px_no_memory(error);
    }
    *counts = (px_counts){0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_mutex_lock(&s.lock); /* so that none begins until all have started */
    int started = 0;
    while (started < size && !s.failed) {
        virtual_rank *a = &s.ranks[started];
        *a = (virtual_rank){&s, &workers[started], .arrival = PTHREAD_COND_INITIALIZER,
                            .inbox_end = &a->inbox};
        a->worker->comm = (px_comm){started, size, virtual_send, virtual_recv, .state = a};
        s.failed = pthread_create(&a->thread, &attributes, run_rank, a) != 0;
        started += !s.failed;
    }
    pthread_mutex_unlock(&s.lock);
    pthread_attr_destroy(&attributes);
    for (int i = 0; i < started; i++) {
        pthread_join(s.ranks[i].thread, NULL);
    }
    add_counts(&totals[size], &s.ranks[0].path);
    for (int i = 0; i < size; i++) {
        for (message *next = NULL; s.ranks[i].inbox; s.ranks[i].inbox = next) {
            next = s.ranks[i].inbox->next;
            free(s.ranks[i].inbox);
        }
    }
    px_free(s.ranks);
    return !s.failed ||
           px_fail(error, PX_FAILED,
                   "counting on %d ranks needs a thread for each, and the system has too few "
                   "threads or too little memory; raise `ulimit -u` or use fewer --ranks",
                   size);
}
