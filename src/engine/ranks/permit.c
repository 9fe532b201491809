#include "ranks/permit.h"

#include <mpi.h>
#include <pthread.h>

bool px_permit_call(bool in_company, px_error *error) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) {
        return px_bad_input(error, "the MPI that parexp is linked with is not running; call "
                                   "between its MPI_Init and MPI_Finalize");
    }
    int level = MPI_THREAD_SINGLE;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main || level == MPI_THREAD_MULTIPLE ||
           (level == MPI_THREAD_SERIALIZED && !in_company) ||
           px_bad_input(error,
                        "MPI's level of thread support does not allow %s; call from the thread "
                        "that started MPI, or ask MPI_Init_thread for MPI_THREAD_MULTIPLE",
                        level == MPI_THREAD_SERIALIZED ? "contexts that could run at once"
                                                       : "a call from this thread");
}

/* MPI reports a bad handle to the error handler of MPI_COMM_WORLD, or since MPI 4 of MPI_COMM_SELF,
 * which by default ends the job. */
static bool test_inter_quietly(MPI_Comm comm, int *inter) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const MPI_Comm owners[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[2];
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_get_errhandler(owners[i], &handlers[i]);
        MPI_Comm_set_errhandler(owners[i], MPI_ERRORS_RETURN);
    }
    const bool valid = MPI_Comm_test_inter(comm, inter) == MPI_SUCCESS;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_set_errhandler(owners[i], handlers[i]);
        MPI_Errhandler_free(&handlers[i]);
    }
    pthread_mutex_unlock(&lock);
    return valid;
}

bool px_permit_communicator(int communicator, px_error *error) {
    MPI_Comm comm = MPI_Comm_f2c(communicator);
    int inter = 0;
    if (!comm || comm == MPI_COMM_NULL || !test_inter_quietly(comm, &inter)) {
        return px_bad_input(error, "the communicator is MPI_COMM_NULL, freed or no handle at all; "
                                   "pass MPI_Comm_c2f(comm) on the ranks that belong to comm");
    }
    return !inter || px_bad_input(error, "this is an intercommunicator; pass an intracommunicator, "
                                         "such as the one that MPI_Intercomm_merge makes of it");
}
