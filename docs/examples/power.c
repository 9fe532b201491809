/* Fermat's test of 2^1279 - 1, and a multiple of the P-256 generator, on every rank of the launch.
 *
 *   mpicc power.c $(pkg-config --cflags --libs parexp) -o power && mpirun -n 2 ./power
 */
#include <mpi.h>
#include <parexp.h>

static parexp_status test_mersenne_prime(parexp_context *context, int rank, parexp_error *error) {
    mpz_t base, exponent, modulus, result;
    mpz_inits(base, exponent, modulus, result, NULL);
    mpz_set_ui(base, 3);
    mpz_ui_pow_ui(modulus, 2, 1279);
    mpz_sub_ui(modulus, modulus, 1);
    mpz_sub_ui(exponent, modulus, 1);
    const parexp_status status =
        parexp_powmod(context, result, base, exponent, modulus, NULL, error);
    if (status == PAREXP_OK && rank == 0) {
        gmp_printf("3^(m - 1) mod m = %Zd\n", result);
    }
    mpz_clears(base, exponent, modulus, result, NULL);
    return status;
}

static parexp_status double_generator(parexp_context *context, int rank, parexp_error *error) {
    const parexp_method method = {.schedule = "balanced", .recoding = "naf"};
    parexp_curve *curve = rank == 0 ? parexp_curve_open("P-256", 0, NULL) : NULL;
    parexp_point result;
    parexp_point_init(&result);
    mpz_t k;
    mpz_init_set_ui(k, 2);
    const parexp_status status =
        parexp_scalar_mult(context, &result, curve, k, NULL, &method, error);
    if (status == PAREXP_OK && rank == 0) {
        gmp_printf("2G = %#Zx,%#Zx\n", result.x, result.y);
    }
    mpz_clear(k);
    parexp_point_clear(&result);
    parexp_curve_close(curve);
    return status;
}

int main(int argc, char **argv) {
    int rank = 0;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    parexp_error error;
    parexp_context *context = parexp_open(MPI_Comm_c2f(MPI_COMM_WORLD), &error);
    if (context && test_mersenne_prime(context, rank, &error) == PAREXP_OK) {
        double_generator(context, rank, &error);
    }
    if (error.status != PAREXP_OK && rank == 0) {
        fprintf(stderr, "%s\n", error.message);
    }
    parexp_close(context);
    MPI_Finalize();
    return (int)error.status;
}
