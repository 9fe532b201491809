/* Fixed bases. As with other batches, one call converts the exponents and another uses them. */
#include "extension.h"

static const char table_name[] = "parexp_table", scalars_name[] = "parexp_scalars";

/* The capsule holds on to its context's, which is no longer valid once that is closed. */
static bool is_usable(PyObject *capsule) {
    return PyCapsule_IsValid(capsule, table_name) &&
           PyCapsule_IsValid(PyCapsule_GetContext(capsule), "parexp_context");
}

static int to_table(PyObject *capsule, void *table) {
    if (!is_usable(capsule)) {
        px_py_raise(&(parexp_error){PAREXP_BAD_INPUT, "the table or its communicator is closed"});
        return false;
    }
    *(parexp_table **)table = PyCapsule_GetPointer(capsule, table_name);
    return true;
}

static void destroy_table(PyObject *capsule) {
    if (is_usable(capsule)) {
        parexp_table_abandon(PyCapsule_GetPointer(capsule, table_name));
    }
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static int to_options(PyObject *object, void *address) {
    parexp_table_options *o = address;
    Py_ssize_t sizes[5] = {0};
    const bool ok = PyArg_ParseTuple(object, "nnnnniiiyyy", &sizes[0], &sizes[1], &sizes[2],
                                     &sizes[3], &sizes[4], &o->teeth, &o->ranks, &o->threads,
                                     &o->kind, &o->split, &o->kernel);
    o->exponent_bits = sizes[0];
    o->requests = sizes[1];
    o->batch = sizes[2];
    o->memory = sizes[3];
    o->spacing = sizes[4];
    return ok;
}

static PyObject *open_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *held = NULL;
    PyObject *first = NULL;
    PyObject *second = NULL;
    parexp_context *context = NULL;
    parexp_curve *curve = NULL;
    parexp_table_options options = {0};
    if (!PyArg_ParseTuple(arguments, "O|OOO&", &held, &first, &second, to_options, &options) ||
        !px_py_to_context(held, &context)) {
        return NULL;
    }
    const bool on_curve = second && PyCapsule_CheckExact(second);
    parexp_point point; /* or a base as x, and its modulus as y */
    parexp_point_init(&point);
    bool ok = !second || (on_curve ? px_py_to_point(&point, first) && px_py_to_curve(second, &curve)
                                   : px_py_to_mpz(point.x, first) && px_py_to_mpz(point.y, second));
    parexp_table *table = NULL;
    if (ok) {
        parexp_error error;
        PyThreadState *thread = PyEval_SaveThread();
        table = on_curve ? parexp_table_open_point(context, curve, &point, &options, &error)
                         : parexp_table_open(context, point.x, point.y, &options, &error);
        PyEval_RestoreThread(thread);
        ok = px_py_succeeded(error.status, &error);
    }
    parexp_point_clear(&point);
    PyObject *capsule = ok ? PyCapsule_New(table, table_name, destroy_table) : NULL;
    if (capsule) {
        PyCapsule_SetContext(capsule, Py_NewRef(held));
    } else {
        parexp_table_abandon(table);
    }
    return capsule;
}

static PyObject *close_table(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (is_usable(capsule)) {
        parexp_table *table = PyCapsule_GetPointer(capsule, table_name);
        PyCapsule_SetName(capsule, "closed");
        PyThreadState *thread = PyEval_SaveThread();
        parexp_table_close(table);
        PyEval_RestoreThread(thread);
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *describe_table(PyObject *Py_UNUSED(module), PyObject *capsule) {
    parexp_table *table = NULL;
    if (!to_table(capsule, &table)) {
        return NULL;
    }
    parexp_table_info i;
    parexp_table_describe(&i, table);
    return Py_BuildValue("{sz sz sz si sn sn si si sn sd sd sd}", "kind", i.kind, "split", i.split,
                         "kernel", i.kernel, "teeth", i.teeth, "spacing", (Py_ssize_t)i.spacing,
                         "exponent_bits", (Py_ssize_t)i.exponent_bits, "slices", i.slices, "copies",
                         i.copies, "bytes", (Py_ssize_t)i.bytes, "build_seconds", i.build_seconds,
                         "predicted_seconds", i.predicted_seconds, "repaid_after", i.repaid_after);
}

/* Each scalar lies in the x of the point that receives its result. */
typedef struct {
    size_t count;
    parexp_point *points;
    mpz_ptr *numbers;
} scalars;

static void free_scalars(scalars *s) {
    for (size_t i = 0; i < s->count; i++) {
        parexp_point_clear(&s->points[i]);
    }
    PyMem_Free(s->points);
    PyMem_Free((void *)s->numbers);
    PyMem_Free(s);
}

static void destroy_scalars(PyObject *capsule) {
    free_scalars(PyCapsule_GetPointer(capsule, scalars_name));
}

static PyObject *make_scalars(PyObject *Py_UNUSED(module), PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    scalars *s = count >= 0 ? PyMem_Calloc(1, sizeof *s) : NULL;
    if (!s) {
        return count >= 0 ? PyErr_NoMemory() : NULL;
    }
    s->points = PyMem_New(parexp_point, count);
    s->numbers = PyMem_New(mpz_ptr, count);
    bool ok = (s->points && s->numbers) || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++, s->count++) {
        parexp_point_init(&s->points[i]);
        s->numbers[i] = s->points[i].x;
        ok = px_py_to_mpz(s->numbers[i], PyTuple_GetItem(tuple, i)) && PyErr_CheckSignals() == 0;
    }
    PyObject *capsule = ok ? PyCapsule_New(s, scalars_name, destroy_scalars) : NULL;
    if (!capsule) {
        free_scalars(s);
    }
    return capsule;
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_table *table = NULL;
    PyObject *capsule = NULL;
    int on_curve = 0;
    const scalars *s = PyArg_ParseTuple(arguments, "O&Op", to_table, &table, &capsule, &on_curve)
                           ? PyCapsule_GetPointer(capsule, scalars_name)
                           : NULL;
    if (!s) {
        return NULL;
    }
    const mpz_srcptr *given = (const mpz_srcptr *)s->numbers;
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const parexp_status status =
        on_curve ? parexp_table_scalar_mult_batch(table, s->points, given, s->count, &error)
                 : parexp_table_powmod_batch(table, s->numbers, given, s->count, &error);
    PyEval_RestoreThread(thread);
    PyObject *results = px_py_succeeded(status, &error) ? PyList_New((Py_ssize_t)s->count) : NULL;
    for (size_t i = 0; results && i < s->count; i++) {
        PyObject *result = on_curve ? px_py_from_point(&s->points[i]) : px_py_from_mpz(given[i]);
        if (!result || PyList_SetItem(results, (Py_ssize_t)i, result) != 0) {
            Py_CLEAR(results);
        }
    }
    return results;
}

static PyObject *set_memory(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&n", px_py_to_context, &context, &bytes)) {
        return NULL;
    }
    parexp_set_table_memory(context, (size_t)bytes);
    return Py_NewRef(Py_None);
}

PyMethodDef px_py_table_functions[] = {
    {"table_open", open_table, METH_VARARGS,
     "table_open(context, base, modulus, options) or (context, point, curve, options): a table. "
     "Ranks but the first pass only the context."},
    {"table_close", close_table, METH_O, "table_close(table), which may be closed already"},
    {"table_describe", describe_table, METH_O,
     "table_describe(table): parexp_table_info as a dict"},
    {"scalars", make_scalars, METH_O, "scalars(tuple): a batch for table_solve"},
    {"table_solve", solve, METH_VARARGS,
     "table_solve(table, scalars, on_curve): the results; use each batch once"},
    {"set_table_memory", set_memory, METH_VARARGS, "set_table_memory(context, bytes)"},
    {0},
};
