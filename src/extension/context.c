/* Opening and closing contexts, and what the library calls back while the GIL is released. */
#include "extension.h"

#include <string.h>

static const char capsule_name[] = "parexp_context";

int px_py_to_context(PyObject *object, void *context) {
    parexp_context *held = PyCapsule_GetPointer(object, capsule_name);
    *(parexp_context **)context = held;
    return held != NULL;
}

bool px_py_succeeded(parexp_status status, const parexp_error *error) {
    if (PyErr_Occurred()) {
        return false;
    }
    if (status == PAREXP_STOPPED) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
    } else if (status != PAREXP_OK) {
        px_py_raise(error);
    }
    return status == PAREXP_OK;
}

static void keep_warning(void *warnings, bool warning, const char *line) {
    if (!warning) {
        return;
    }
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred()) {
        PyObject *text = PyUnicode_DecodeUTF8(line, (Py_ssize_t)strlen(line), "replace");
        if (text) {
            PyList_Append(warnings, text);
            Py_DECREF(text);
        }
    }
    PyGILState_Release(state);
}

/* Runs Python's signal handlers. What one raises stays pending until the call has returned. */
static bool is_interrupted(void *interrupts) {
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool stop = PyErr_Occurred() || PyErr_CheckSignals() != 0 || PyList_Size(interrupts) > 0;
    PyGILState_Release(state);
    return stop;
}

/* The capsule has no destructor: closing is collective, and a forked child must not do it. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *communicator = NULL;
    PyObject *warnings = NULL;
    PyObject *interrupts = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!O!", &communicator, &PyList_Type, &warnings, &PyList_Type,
                          &interrupts)) {
        return NULL;
    }
    const bool alone = communicator == Py_None;
    const int handle = alone ? 0 : (int)PyLong_AsLong(communicator);
    if (PyErr_Occurred()) {
        return NULL;
    }
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_context *context = alone ? parexp_open_alone(&error) : parexp_open(handle, &error);
    PyEval_RestoreThread(thread);
    if (!context) {
        return px_py_raise(&error);
    }
    parexp_listen(context, keep_warning, warnings);
    parexp_stop_when(context, is_interrupted, interrupts);
    return PyCapsule_New(context, capsule_name, NULL);
}

static PyObject *close_context(PyObject *Py_UNUSED(module), PyObject *capsule) {
    parexp_context *context = NULL;
    if (!px_py_to_context(capsule, &context) || PyCapsule_SetName(capsule, "closed") != 0) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    parexp_close(context);
    PyEval_RestoreThread(thread);
    return Py_NewRef(Py_None);
}

static PyObject *set_cuts(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    PyObject *given = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", px_py_to_context, &context, &PyTuple_Type, &given)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(given);
    size_t *cuts = PyMem_New(size_t, count);
    if (!cuts) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        cuts[i] = PyLong_AsSize_t(PyTuple_GetItem(given, i));
    }
    parexp_error error;
    const bool ok =
        !PyErr_Occurred() && px_py_succeeded(parexp_set_cuts(context, cuts, count, &error), &error);
    PyMem_Free(cuts);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef px_py_context_functions[] = {
    {"open", open_context, METH_VARARGS,
     "open(communicator, warnings, interrupts): a context on a communicator's Fortran handle, or "
     "alone for None. The library's warnings are appended to the first list, and a long call stops "
     "once the second has an item. Both lists must outlive the context."},
    {"close", close_context, METH_O, "close(context)"},
    {"set_cuts", set_cuts, METH_VARARGS, "set_cuts(context, cuts): for the calls that follow"},
    {0},
};
