/* The Python extension module _parexp: parexp.h on Python's stable ABI. Only parexp.binding calls
 * it, and that package words the messages about arguments of a wrong type.
 *
 * As everywhere in Python's C API, a function that returns NULL or false has set an exception. */
#ifndef PX_EXTENSION_H
#define PX_EXTENSION_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "parexp.h"

/* ---- convert.c ---- */

/* Looks up the methods and exception classes that the conversions use. */
bool px_py_prepare_conversions(void);
/* From anything with __index__. Raises TypeError for other objects. */
bool px_py_to_mpz(mpz_ptr r, PyObject *object);
/* The number is not negative; NULL gives None. */
PyObject *px_py_from_mpz(mpz_srcptr number);
/* A point is a tuple (x, y), or None for infinity. */
bool px_py_to_point(parexp_point *r, PyObject *object);
PyObject *px_py_from_point(const parexp_point *point);
/* For "O&": a parexp_method from a tuple of its members. It borrows the tuple's strings. */
int px_py_to_method(PyObject *object, void *method);
/* Raises the library's error, and returns NULL. */
PyObject *px_py_raise(const parexp_error *error);

/* ---- context.c ---- */

/* For "O&": the parexp_context in a capsule from open(). */
int px_py_to_context(PyObject *object, void *context);
/* Judges a finished call of the library, during which Python's signal handlers may have raised. */
bool px_py_succeeded(parexp_status status, const parexp_error *error);

/* ---- curve.c ---- */

/* For "O&": the parexp_curve in a capsule from curve_open() or curve_parse(). */
int px_py_to_curve(PyObject *object, void *curve);

/* ---- compute.c ---- */

/* Steps of the checksums by which ranks notice that they were given different inputs. */
uint64_t px_py_mix_number(uint64_t hash, mpz_srcptr number);
uint64_t px_py_mix_multiple(uint64_t hash, const parexp_multiple *multiple);

/* The module's functions, by the file that defines them. */
extern PyMethodDef px_py_context_functions[], px_py_curve_functions[], px_py_compute_functions[],
    px_py_plan_functions[], px_py_table_functions[], px_py_sum_functions[];

#endif
