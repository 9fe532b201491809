/* A contender that uses MPI. Each rank raises the base to an equal slice of the exponent, with the
 * zeros below it, and rank 0 multiplies the results: the uniform partition of Lara et al. (2012).
 *
 *   mpicc -shared -fPIC -I src/engine collective_contender.c -lgmp -o slices.so
 *   mpirun -n 2 parexp-mpi bench modexp --bits 2048 --contender slices.so --out results/slices
 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include <parexp_contender.h>

typedef struct {
    mpz_t base, exponent, result;
} request;

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    size_t slice_bits, bytes, batch; /* any number that is sent fits in `bytes` */
    mpz_t modulus, part;
    unsigned char *message; /* room for two numbers, and then for one from each rank */
    request requests[];
} state;

static void pack(const state *s, unsigned char *to, mpz_srcptr x) {
    memset(to, 0, s->bytes);
    mpz_export(to, NULL, -1, 1, 0, 0, x);
}

static void unpack(const state *s, mpz_ptr x, const unsigned char *from) {
    mpz_import(x, s->bytes, -1, 1, 0, 0, from);
}

static void *open_slices(const parexp_work *work, parexp_routine *routine) {
    MPI_Comm comm = MPI_Comm_f2c(work->communicator);
    state *s = calloc(1, sizeof *s + work->batch * sizeof(request));
    if (!s) {
        abort();
    }
    s->comm = comm;
    MPI_Comm_rank(comm, &s->rank);
    MPI_Comm_size(comm, &s->ranks);
    s->slice_bits = work->exponent_bits / (size_t)s->ranks + 1;
    s->bytes = (work->bits > work->exponent_bits ? work->bits : work->exponent_bits) / 8 + 1;
    s->batch = work->batch;
    s->message = calloc((size_t)s->ranks + 2, s->bytes);
    if (!s->message) {
        abort();
    }
    mpz_init_set(s->modulus, work->modulus);
    mpz_init(s->part);
    for (request *r = s->requests; r < s->requests + s->batch; r++) {
        mpz_inits(r->base, r->exponent, r->result, NULL);
    }
    routine->name = "uniform slices on mpz_powm";
    return s;
}

/* Only rank 0 is given the inputs. */
static void load(void *opened, size_t index, const parexp_term *term) {
    request *r = &((state *)opened)->requests[index];
    mpz_set(r->base, term->x);
    mpz_set(r->exponent, term->k);
}

static void run(void *opened, size_t first, size_t count) {
    state *s = opened;
    unsigned char *parts = s->message + 2 * s->bytes;
    const int bytes = (int)s->bytes;
    const size_t low = (size_t)s->rank * s->slice_bits;
    for (request *r = s->requests + first; count-- > 0; r++) {
        pack(s, s->message, r->base);
        pack(s, s->message + bytes, r->exponent);
        MPI_Bcast(s->message, 2 * bytes, MPI_BYTE, 0, s->comm);
        unpack(s, r->result, s->message);
        unpack(s, s->part, s->message + bytes);

        mpz_tdiv_q_2exp(s->part, s->part, low);
        mpz_tdiv_r_2exp(s->part, s->part, s->slice_bits);
        mpz_mul_2exp(s->part, s->part, low);
        mpz_powm(r->result, r->result, s->part, s->modulus);

        pack(s, s->message, r->result);
        MPI_Gather(s->message, bytes, MPI_BYTE, parts, bytes, MPI_BYTE, 0, s->comm);
        for (int rank = 1; s->rank == 0 && rank < s->ranks; rank++) {
            unpack(s, s->part, parts + (size_t)rank * s->bytes);
            mpz_mul(r->result, r->result, s->part);
            mpz_mod(r->result, r->result, s->modulus);
        }
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    mpz_set(result->x, ((state *)opened)->requests[index].result);
    return true;
}

static void close_slices(void *opened) {
    state *s = opened;
    for (request *r = s->requests; r < s->requests + s->batch; r++) {
        mpz_clears(r->base, r->exponent, r->result, NULL);
    }
    mpz_clears(s->modulus, s->part, NULL);
    free(s->message);
    free(s);
}

const parexp_contender parexp_contender_entry = {
    PAREXP_CONTENDER_HEAD,
    .name = "slices",
    .supports = PAREXP_MODEXP,
    .collective = true,
    .open = open_slices,
    .load = load,
    .run = run,
    .fetch = fetch,
    .close = close_slices,
};
