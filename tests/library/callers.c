/* Callers of parexp.h that set things up in their own way: callers SCENE [THREAD-LEVEL]. */
#include <assert.h>
#include <fenv.h>
#include <mpi.h>
#include <parexp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static parexp_error error;
static mpz_t base, exponent, modulus, result;
static int rank, level;

static bool refused(const char *words) {
    return error.status == PAREXP_BAD_INPUT && strstr(error.message, words);
}

static bool computes(parexp_context *context, const parexp_method *method) {
    mpz_t expected;
    mpz_init(expected);
    mpz_powm(expected, base, exponent, modulus);
    const bool ok = !parexp_powmod(context, result, base, exponent, modulus, method, &error) &&
                    (rank != 0 || mpz_cmp(result, expected) == 0);
    mpz_clear(expected);
    return ok;
}

static parexp_context *open_world(void) {
    return parexp_open(MPI_Comm_c2f(MPI_COMM_WORLD), &error);
}

static void after_finalize(void) {
    const int handle = MPI_Comm_c2f(MPI_COMM_WORLD);
    parexp_context *context = open_world();
    parexp_table *table = parexp_table_open(context, base, modulus, NULL, &error);
    assert(table && computes(context, NULL));
    MPI_Finalize();
    assert(!computes(context, NULL) && refused("MPI_Finalize"));
    assert(parexp_table_powmod(table, result, exponent, &error) && refused("MPI_Finalize"));
    assert(!parexp_table_open(context, base, modulus, NULL, &error) && refused("MPI_Finalize"));
    assert(!parexp_open(handle, &error) && refused("MPI_Finalize"));
    parexp_table_close(table);
    parexp_close(context);
    exit(0);
}

static void bad_communicators(void) {
    MPI_Comm inter, freed;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 7, &inter);
    assert(!parexp_open(MPI_Comm_c2f(inter), &error) && refused("intercommunicator"));
    MPI_Comm_dup(MPI_COMM_WORLD, &freed);
    const int handles[] = {MPI_Comm_c2f(MPI_COMM_NULL), MPI_Comm_c2f(freed), -5, 123456};
    MPI_Comm_free(&freed);
    for (int i = 0; i < 4; i++) {
        assert(!parexp_open(handles[i], &error) && refused("MPI_COMM_NULL"));
    }
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    assert(handler == MPI_ERRORS_ARE_FATAL);
    parexp_context *context = open_world();
    assert(computes(context, NULL));
    parexp_close(context);
}

static void *compute(void *context) {
    return computes(context, NULL) ? context : NULL;
}

static bool computes_on_a_thread(parexp_context *context) {
    pthread_t thread;
    void *answer = NULL;
    pthread_create(&thread, NULL, compute, context);
    pthread_join(thread, &answer);
    assert(answer || refused("MPI_THREAD_MULTIPLE"));
    return answer;
}

static void thread_levels(void) {
    parexp_context *first = open_world();
    assert(computes_on_a_thread(first) == (level >= MPI_THREAD_SERIALIZED));
    parexp_context *second = open_world();
    assert(computes_on_a_thread(second) == (level == MPI_THREAD_MULTIPLE));
    assert(computes(first, NULL) && computes(second, NULL));
    parexp_close(second);
    assert(computes_on_a_thread(first) == (level >= MPI_THREAD_SERIALIZED));
    parexp_close(first);
}

static int traps, rounding, callbacks;

static void check_environment(void) {
    assert(fegetexcept() == traps && fegetround() == rounding && !fetestexcept(FE_ALL_EXCEPT));
}

static void listen(void *data, bool warning, const char *line) {
    (void)data;
    (void)warning;
    assert(*line);
    check_environment();
    callbacks++;
}

static bool stop(void *data) {
    (void)data;
    check_environment();
    return true;
}

static void compute_in_environment(void) {
    parexp_context *context = open_world();
    parexp_listen(context, listen, NULL);
    assert(computes(context, NULL) && computes(context, &(parexp_method){.threads = 2}));
    assert(rank != 0 || callbacks > 0);
    parexp_table *table = parexp_table_open(context, base, modulus, NULL, &error);
    assert(!parexp_table_powmod(table, result, exponent, &error));
    parexp_table_close(table);
    parexp_curve *curve = parexp_curve_open("random:128", 1, &error);
    parexp_point point;
    parexp_point_init(&point);
    assert(!parexp_scalar_mult(context, &point, curve, base, NULL, NULL, &error));
    assert(!parexp_multi_powmod(context, result, (mpz_srcptr[]){base}, (mpz_srcptr[]){exponent}, 1,
                                modulus, NULL, &error));
    parexp_plan plan;
    assert(!parexp_plan_make(context, &plan, &(parexp_query){.bits = 512}, &error));
    mpz_t endless;
    mpz_init(endless);
    mpz_setbit(endless, 1 << 26);
    parexp_stop_when(context, stop, NULL);
    assert(parexp_powmod(context, result, base, endless, modulus, NULL, NULL) == PAREXP_STOPPED);
    parexp_close(context);
    check_environment();
}

static void floating_point(void) {
    const int modes[] = {FE_TONEAREST, FE_UPWARD};
    for (int i = 0; i < 2; i++) {
        feclearexcept(FE_ALL_EXCEPT);
        fesetround(rounding = modes[i]);
        feenableexcept(i ? FE_ALL_EXCEPT : 0);
        traps = fegetexcept(); /* some processors cannot trap */
        compute_in_environment();
    }
    fesetenv(FE_DFL_ENV);
}

/* A test that ran to its end would refuse each of these numbers, or accept the curve. */
static void primality(void) {
    parexp_context *context = open_world();
    mpz_ui_pow_ui(modulus, 2, 16381);
    mpz_sub_ui(modulus, modulus, 1);
    parexp_stop_when(context, stop, NULL);
    feclearexcept(FE_ALL_EXCEPT);
    rounding = fegetround();
    assert(parexp_powmod_crt(context, result, base, base, modulus, (mpz_srcptr[]){modulus}, 1, NULL,
                             &error) == PAREXP_STOPPED);
    parexp_close(context);

    parexp_stop_when(NULL, stop, NULL);
    char *text = NULL;
    gmp_asprintf(&text, "p = %#Zx\na = 1\nb = 1", modulus);
    assert(!parexp_curve_parse(text, &error) && error.status == PAREXP_STOPPED);
    gmp_asprintf(&text, "polynomial = %#Zx\na = 1\nb = 1", modulus);
    assert(!parexp_curve_parse(text, &error) && error.status == PAREXP_STOPPED);
    assert(!parexp_curve_open("random:4096", 1, &error) && error.status == PAREXP_STOPPED);
    parexp_stop_when(NULL, NULL, NULL);
    assert(parexp_curve_open("random:256", 1, &error));
}

int main(int argc, char **argv) {
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    MPI_Init_thread(NULL, NULL, levels[argc > 2 ? atoi(argv[2]) : 1], &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mpz_inits(base, exponent, modulus, result, NULL);
    mpz_ui_pow_ui(base, 5, 100);
    mpz_ui_pow_ui(exponent, 7, 700);
    mpz_ui_pow_ui(modulus, 3, 1290);
    const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"after_finalize", after_finalize},
                  {"bad_communicators", bad_communicators},
                  {"thread_levels", thread_levels},
                  {"floating_point", floating_point},
                  {"primality", primality}};
    int scene = 0;
    while (strcmp(scenes[scene].name, argv[1]) != 0) {
        assert(++scene < 5);
    }
    scenes[scene].play();
    return MPI_Finalize();
}
