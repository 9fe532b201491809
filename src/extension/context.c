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
    if (status != PAREXP_OK) {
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

/* The capsule has no destructor: closing is collective, and a forked child must not do it. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *communicator = NULL;
    PyObject *warnings = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!", &communicator, &PyList_Type, &warnings)) {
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

PyMethodDef px_py_context_functions[] = {
    {"open", open_context, METH_VARARGS,
     "open(communicator, warnings): a context on a communicator's Fortran handle, or alone for "
     "None. The library's warnings are appended to the list, which must outlive the context."},
    {"close", close_context, METH_O, "close(context)"},
    {0},
};
