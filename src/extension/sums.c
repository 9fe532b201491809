/* Products of powers and sums of multiples. As with a batch, the terms are converted by one call
 * and solved by another. */
#include "extension.h"

static const char capsule_name[] = "parexp_terms";

typedef struct {
    PyObject *domain;          /* the modulus, or the capsule that keeps the curve alive */
    const parexp_curve *curve; /* NULL for a product */
    mpz_t modulus;
    size_t count; /* of initialised terms */
    mpz_t *scalars, *bases;
    parexp_point *points;
    /* The arrays that the library takes. */
    mpz_srcptr *scalar_list, *base_list;
    const parexp_point **point_list;
} terms;

static void free_terms(terms *t) {
    for (size_t i = 0; i < t->count; i++) {
        mpz_clear(t->scalars[i]);
        if (t->curve) {
            parexp_point_clear(&t->points[i]);
        } else {
            mpz_clear(t->bases[i]);
        }
    }
    mpz_clear(t->modulus);
    Py_DECREF(t->domain);
    void *const arrays[] = {t->scalars,   t->bases,      t->points, t->scalar_list,
                            t->base_list, t->point_list, t};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        PyMem_Free(arrays[i]);
    }
}

static void destroy_terms(PyObject *capsule) {
    free_terms(PyCapsule_GetPointer(capsule, capsule_name));
}

static bool add_term(terms *t, PyObject *scalar, PyObject *base) {
    const size_t i = t->count++;
    mpz_init(t->scalars[i]);
    t->scalar_list[i] = t->scalars[i];
    if (!t->curve) {
        mpz_init(t->bases[i]);
        t->base_list[i] = t->bases[i];
        return px_py_to_mpz(t->scalars[i], scalar) && px_py_to_mpz(t->bases[i], base);
    }
    parexp_point_init(&t->points[i]);
    t->point_list[i] = &t->points[i];
    if (base != Py_None && !PyTuple_Check(base)) {
        PyErr_SetString(PyExc_TypeError, "a point is a tuple or None");
        return false;
    }
    return px_py_to_mpz(t->scalars[i], scalar) && px_py_to_point(&t->points[i], base);
}

static bool fill_terms(terms *t, PyObject *scalars, PyObject *bases) {
    const Py_ssize_t count = PyTuple_Size(scalars);
    t->scalars = PyMem_New(mpz_t, count);
    t->scalar_list = PyMem_New(mpz_srcptr, count);
    t->bases = PyMem_New(mpz_t, t->curve ? 0 : count);
    t->base_list = PyMem_New(mpz_srcptr, t->curve ? 0 : count);
    t->points = PyMem_New(parexp_point, t->curve ? count : 0);
    t->point_list = PyMem_New(const parexp_point *, t->curve ? count : 0);
    if (!t->scalars || !t->scalar_list || !t->bases || !t->base_list || !t->points ||
        !t->point_list) {
        PyErr_NoMemory();
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *base = PyTuple_GetItem(bases, i);
        if (!base || !add_term(t, PyTuple_GetItem(scalars, i), base) || PyErr_CheckSignals() != 0) {
            return false;
        }
    }
    return true;
}

static PyObject *make_terms(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *domain = NULL;
    PyObject *scalars = NULL;
    PyObject *bases = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!O!", &domain, &PyTuple_Type, &scalars, &PyTuple_Type,
                          &bases)) {
        return NULL;
    }
    terms *t = PyMem_Calloc(1, sizeof *t);
    if (!t) {
        return PyErr_NoMemory();
    }
    t->domain = Py_NewRef(domain);
    mpz_init(t->modulus);
    const bool ok = (PyLong_Check(domain) ? px_py_to_mpz(t->modulus, domain)
                                          : px_py_to_curve(domain, (void *)&t->curve)) &&
                    fill_terms(t, scalars, bases);
    PyObject *capsule = ok ? PyCapsule_New(t, capsule_name, destroy_terms) : NULL;
    if (!capsule) {
        free_terms(t);
    }
    return capsule;
}

static PyObject *checksum(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const terms *t = PyCapsule_GetPointer(capsule, capsule_name);
    if (!t) {
        return NULL;
    }
    uint64_t hash = px_py_mix_number(t->count, t->modulus);
    for (size_t i = 0; i < t->count; i++) {
        hash = t->curve ? px_py_mix_multiple(hash, &(parexp_multiple){NULL, t->curve, t->scalars[i],
                                                                      &t->points[i]})
                        : px_py_mix_number(px_py_mix_number(hash, t->scalars[i]), t->bases[i]);
    }
    return PyLong_FromUnsignedLongLong(hash);
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    PyObject *capsule = NULL;
    parexp_method method;
    const terms *t = PyArg_ParseTuple(arguments, "O&OO&", px_py_to_context, &context, &capsule,
                                      px_py_to_method, &method)
                         ? PyCapsule_GetPointer(capsule, capsule_name)
                         : NULL;
    if (!t) {
        return NULL;
    }
    parexp_point result;
    parexp_point_init(&result);
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const parexp_status status =
        t->curve ? parexp_multi_scalar_mult(context, &result, t->curve, t->scalar_list,
                                            t->point_list, t->count, &method, &error)
                 : parexp_multi_powmod(context, result.x, t->base_list, t->scalar_list, t->count,
                                       t->modulus, &method, &error);
    PyEval_RestoreThread(thread);
    PyObject *answer = !px_py_succeeded(status, &error) ? NULL
                       : t->curve                       ? px_py_from_point(&result)
                                                        : px_py_from_mpz(result.x);
    parexp_point_clear(&result);
    return answer;
}

PyMethodDef px_py_sum_functions[] = {
    {"terms", make_terms, METH_VARARGS,
     "terms(modulus or curve, scalars, bases or points): the terms of one product or sum"},
    {"terms_checksum", checksum, METH_O,
     "terms_checksum(terms): an int that is equal for equal terms"},
    {"solve_terms", solve, METH_VARARGS,
     "solve_terms(context, terms, method): their product or sum"},
    {0},
};
