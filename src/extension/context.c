/* Opening and closing contexts, and what the library calls back while the GIL is released. */
#include "extension.h"

static const char capsule_name[] = "parexp_context";

/* Every context takes the process's limit for tables as it is fetched for a call. */
static Py_ssize_t table_memory = -1; /* the library's default */

int px_py_to_context(PyObject *object, void *context) {
    parexp_context *held = PyCapsule_GetPointer(object, capsule_name);
    if (table_memory >= 0) {
        parexp_set_table_memory(held, (size_t)table_memory);
    }
    return (*(parexp_context **)context = held) != NULL;
}

static PyObject *set_table_memory(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return PyArg_ParseTuple(arguments, "n", &table_memory) ? Py_NewRef(Py_None) : NULL;
}

/* In both callbacks, what Python raises stays pending until the call has returned. */
static void pass_warning_on(void *warn, bool warning, const char *line) {
    if (!warning) {
        return;
    }
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred()) {
        Py_XDECREF(PyObject_CallFunction(warn, "N", PyUnicode_FromFormat("%s", line)));
    }
    PyGILState_Release(state);
}

bool px_py_is_interrupted(void *interrupts) {
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool stop = PyErr_Occurred() || PyErr_CheckSignals() != 0 ||
                      (interrupts && PyList_Size(interrupts) > 0);
    PyGILState_Release(state);
    return stop;
}

/* The capsule has no destructor: closing is collective, and a forked child must not do it. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *warn = NULL;
    PyObject *interrupts = NULL;
    int handle = 0;
    if (!PyArg_ParseTuple(arguments, "OO!|i", &warn, &PyList_Type, &interrupts, &handle)) {
        return NULL;
    }
    const bool alone = PyTuple_Size(arguments) == 2;
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_context *context = alone ? parexp_open_alone(&error) : parexp_open(handle, &error);
    PyEval_RestoreThread(thread);
    if (!px_py_succeeded(&error)) {
        return NULL;
    }
    parexp_listen(context, pass_warning_on, warn);
    parexp_stop_when(context, px_py_is_interrupted, interrupts);
    return PyCapsule_New(context, capsule_name, NULL);
}

static PyObject *close_context(PyObject *Py_UNUSED(module), PyObject *capsule) {
    parexp_context *context = NULL;
    if (!px_py_to_context(capsule, &context) || PyCapsule_SetName(capsule, "closed") != 0) {
        return NULL;
    }
    PX_PY_WITHOUT_GIL(parexp_close(context));
    return Py_NewRef(Py_None);
}

static PyObject *configure(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    const size_t *cuts = NULL;
    Py_ssize_t bytes = 0;
    double share = 0;
    if (!PyArg_ParseTuple(arguments, "O&|y#d", px_py_to_context, &context, &cuts, &bytes, &share)) {
        return NULL;
    }
    parexp_error error;
    if (parexp_set_cuts(context, cuts, bytes / sizeof *cuts, &error) == PAREXP_OK) {
        parexp_set_verify(context, share, &error);
    }
    return px_py_succeeded(&error) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *mpi_running(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    char text[256];
    parexp_mpi_running(text, sizeof text);
    return PyUnicode_FromFormat("%s", text);
}

PyMethodDef px_py_context_functions[] = {
    {"mpi_running", mpi_running, METH_NOARGS, "mpi_running(): the version of the library's MPI"},
    {"open", open_context, METH_VARARGS,
     "open(warn, interrupts[, communicator]): a context alone, or on a communicator's Fortran "
     "handle. warn(text) gets the library's warnings, and a long call stops once the list has an "
     "item. Both must outlive the context."},
    {"close", close_context, METH_O, "close(context)"},
    {"configure", configure, METH_VARARGS,
     "configure(context[, cuts as packed size_t, share to verify]): for later calls"},
    {"set_table_memory", set_table_memory, METH_VARARGS, "set_table_memory(bytes)"},
    {0},
};
