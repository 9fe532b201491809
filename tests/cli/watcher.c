/* Preloaded into parexp-mpi, this hurries its clock, strikes one rank, and counts rank 0's traffic.
 *
 * With WATCH_PACE, each KiB that the engine reads takes so many more milliseconds.
 * WATCH_STRIKE="RANK EVENT SIGNAL" raises the signal at that rank's EVENT-th write, sync or rename,
 * and a killed write is left half done. WATCH_TRAFFIC names a file that gets rank 0's messages,
 * their bytes, and the bytes that it read from and wrote to files. With WATCH_SLOW_DISK a write
 * takes two seconds, until Slurm has requeued the job. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define FROM_ENGINE is_engine(__builtin_return_address(0))

static atomic_long events, bytes_read, bytes_written;
static long messages, message_bytes;

static bool is_engine(const void *caller) {
    static _Thread_local const void *known;
    Dl_info found;
    if (caller != known && dladdr(caller, &found) && strstr(found.dli_fname, "parexp-mpi")) {
        known = caller;
    }
    return caller == known;
}

static int own_rank(void) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    rank = rank ? rank : getenv("PMI_RANK");
    return rank ? atoi(rank) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    const int status = REAL(clock_gettime)(clock, time);
    const char *pace = getenv("WATCH_PACE");
    if (pace && FROM_ENGINE) {
        const long nanoseconds = time->tv_nsec + bytes_read / 1024 * atol(pace) * 1000000;
        *time =
            (struct timespec){time->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    }
    return status;
}

/* The signal that is due at this event, or 0. */
static int due(void) {
    const char *strike = getenv("WATCH_STRIKE");
    int rank = 0, event = 0, signal = 0;
    return strike && sscanf(strike, "%d %d %d", &rank, &event, &signal) == 3 &&
                   rank == own_rank() && ++events == event
               ? signal
               : 0;
}

ssize_t pwrite(int file, const void *data, size_t bytes, off_t offset) {
    const int signal = FROM_ENGINE ? due() : 0;
    if (getenv("WATCH_SLOW_DISK") && !getenv("SLURM_RESTART_COUNT") && FROM_ENGINE) {
        sleep(2);
    }
    bytes_written += (long)bytes;
    const ssize_t written = REAL(pwrite)(file, data, signal ? (bytes + 1) / 2 : bytes, offset);
    raise(signal);
    return written;
}

int fdatasync(int file) {
    raise(FROM_ENGINE ? due() : 0);
    return REAL(fdatasync)(file);
}

int rename(const char *from, const char *to) {
    raise(FROM_ENGINE ? due() : 0);
    return REAL(rename)(from, to);
}

size_t fread(void *data, size_t size, size_t count, FILE *stream) {
    const size_t got = REAL(fread)(data, size, count, stream);
    bytes_read += FROM_ENGINE ? (long)(got * size) : 0;
    return got;
}

static void count(long times, int items, MPI_Datatype type) {
    int size = 0;
    MPI_Type_size(type, &size);
    messages += times;
    message_bytes += times * items * size;
}

int MPI_Send(const void *data, int items, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    count(1, items, type);
    return PMPI_Send(data, items, type, to, tag, comm);
}

int MPI_Isend(const void *data, int items, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    count(1, items, type);
    return PMPI_Isend(data, items, type, to, tag, comm, request);
}

int MPI_Recv(void *data, int items, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status) {
    count(1, items, type);
    return PMPI_Recv(data, items, type, from, tag, comm, status);
}

int MPI_Irecv(void *data, int items, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
    count(1, items, type);
    return PMPI_Irecv(data, items, type, from, tag, comm, request);
}

/* As a binomial tree. */
int MPI_Ibcast(void *data, int items, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request *request) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    count(32 - __builtin_clz(ranks - 1), items, type);
    return PMPI_Ibcast(data, items, type, root, comm, request);
}

int MPI_Igather(const void *mine, int items, MPI_Datatype type, void *all, int each,
                MPI_Datatype all_type, int root, MPI_Comm comm, MPI_Request *request) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    count(ranks - 1, items, type);
    return PMPI_Igather(mine, items, type, all, each, all_type, root, comm, request);
}

int MPI_Finalize(void) {
    const char *path = getenv("WATCH_TRAFFIC");
    FILE *file = path && own_rank() == 0 ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld %ld %ld %ld\n", messages, message_bytes, bytes_read, bytes_written);
        fclose(file);
    }
    return PMPI_Finalize();
}
