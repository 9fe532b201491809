/* Whether the library may call MPI, which belongs to its caller. MPI itself would abort or crash.
 */
#ifndef PX_PERMIT_H
#define PX_PERMIT_H

#include "base/error.h"

/* Refuses unless MPI is running, and its level of thread support allows this thread to call it.
 * `in_company` says that another context is open, and so could run at the same time. Whether it
 * does is left out, since ranks that answered differently would wait for each other for ever. */
bool px_permit_call(bool in_company, px_error *error);

/* Refuses a Fortran handle that is not an intracommunicator's. MPI is running. */
bool px_permit_communicator(int communicator, px_error *error);

#endif
