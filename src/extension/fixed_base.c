/* Opening and closing the tables of fixed bases and of prepared terms. */
#include "extension.h"

static const char table_name[] = "parexp_table";

/* The capsule holds on to its context's, which is no longer valid once that is closed. */
static bool is_usable(PyObject *capsule) {
    return PyCapsule_IsValid(capsule, table_name) &&
           PyCapsule_IsValid(PyCapsule_GetContext(capsule), "parexp_context");
}

int px_py_to_table(PyObject *capsule, void *table) {
    if (!is_usable(capsule)) {
        PyErr_SetString(px_py_input_error, "the table or its communicator is closed");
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

static PyObject *describe(const parexp_table *table) {
    parexp_table_info i;
    parexp_table_describe(&i, table);
    return Py_BuildValue("{sz sz sz si sn sn si si sn sd sd sd}", "kind", i.kind, "split", i.split,
                         "kernel", i.kernel, "teeth", i.teeth, "spacing", (Py_ssize_t)i.spacing,
                         "exponent_bits", (Py_ssize_t)i.exponent_bits, "slices", i.slices, "copies",
                         i.copies, "bytes", (Py_ssize_t)i.bytes, "build_seconds", i.build_seconds,
                         "predicted_seconds", i.predicted_seconds, "repaid_after", i.repaid_after);
}

static PyObject *open_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *held = NULL;
    parexp_context *context = NULL;
    const px_py_inputs *inputs = NULL;
    parexp_table_options o = {0};
    parexp_prepared_options p = {0};
    PyObject *options = NULL;
    int local = 0;
    if (!PyArg_ParseTuple(arguments, "OO&O", &held, px_py_to_inputs, &inputs, &options) ||
        !px_py_to_context(held, &context)) {
        return NULL;
    }
    const bool of_terms = inputs->operation->traits & OF_TERMS;
    if (of_terms ? !PyArg_ParseTuple(options, "|kkkpO&", &p.exponent_bits, &p.requests, &p.memory,
                                     &local, px_py_to_method, &p.method)
                 : !PyArg_ParseTuple(options, "|kkkkkiiiyyy", &o.exponent_bits, &o.requests,
                                     &o.batch, &o.memory, &o.spacing, &o.teeth, &o.ranks,
                                     &o.threads, &o.kind, &o.split, &o.kernel)) {
        return NULL;
    }
    p.local = local;
    const px_py_column *bases = inputs->columns;
    const void *domain = PX_PY_AT(inputs->columns[1], 0);
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_table *table = NULL;
    if (of_terms) {
        table = bases->kind == POINT
                    ? parexp_prepare_points(context, domain, bases->list, bases->count, &p, &error)
                    : parexp_prepare_bases(context, bases->list, bases->count, domain, &p, &error);
    } else {
        table = bases->kind == POINT
                    ? parexp_table_open_point(context, domain, PX_PY_AT(*bases, 0), &o, &error)
                    : parexp_table_open(context, PX_PY_AT(*bases, 0), domain, &o, &error);
    }
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        px_py_succeeded(&error) ? PyCapsule_New(table, table_name, destroy_table) : NULL;
    if (!capsule) {
        parexp_table_abandon(table);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef(held));
    return Py_BuildValue("NN", capsule, describe(table));
}

static PyObject *close_table(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (is_usable(capsule)) {
        parexp_table *table = PyCapsule_GetPointer(capsule, table_name);
        PyCapsule_SetName(capsule, "closed");
        PX_PY_WITHOUT_GIL(parexp_table_close(table));
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef px_py_table_functions[] = {
    {"table_open", open_table, METH_VARARGS,
     "table_open(context, inputs, options): a table, which is abandoned with its last reference, "
     "and its parexp_table_info as a dict"},
    {"table_close", close_table, METH_O, "table_close(table), which may be closed already"},
    {0},
};
