/* Curves, and the work on points that needs no context. */
#include "extension.h"

static const char capsule_name[] = "parexp_curve";

int px_py_to_curve(PyObject *object, void *curve) {
    const parexp_curve *held = PyCapsule_GetPointer(object, capsule_name);
    *(const parexp_curve **)curve = held;
    return held != NULL;
}

static void close_curve(PyObject *capsule) {
    parexp_curve_close(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *wrap_curve(parexp_curve *curve, const parexp_error *error) {
    PyObject *capsule =
        curve ? PyCapsule_New(curve, capsule_name, close_curve) : px_py_raise(error);
    if (!capsule) {
        parexp_curve_close(curve);
    }
    return capsule;
}

static PyObject *curve_open(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name = NULL;
    unsigned long long seed = 0;
    if (!PyArg_ParseTuple(arguments, "yK", &name, &seed)) {
        return NULL;
    }
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_curve *curve = parexp_curve_open(name, seed, &error);
    PyEval_RestoreThread(thread);
    return wrap_curve(curve, &error);
}

static PyObject *curve_parse(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &text)) {
        return NULL;
    }
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_curve *curve = parexp_curve_parse(text, &error);
    PyEval_RestoreThread(thread);
    return wrap_curve(curve, &error);
}

/* For "O&" in Py_BuildValue. */
static PyObject *build_number(void *number) {
    return px_py_from_mpz(number);
}

static PyObject *curve_describe(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const parexp_curve *curve = NULL;
    if (!px_py_to_curve(capsule, &curve)) {
        return NULL;
    }
    parexp_curve_info c;
    parexp_curve_describe(&c, curve);
    PyObject *name = PyUnicode_FromFormat("%s", c.name); /* a file's name need not be UTF-8 */
    return Py_BuildValue("NOnO&O&O&O&O&O&O&", name, c.binary ? Py_True : Py_False,
                         (Py_ssize_t)c.bits, build_number, c.modulus, build_number, c.a,
                         build_number, c.b, build_number, c.gx, build_number, c.gy, build_number,
                         c.order, build_number, c.cofactor);
}

static PyObject *point_parse(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const parexp_curve *curve = NULL;
    const char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "O&y", px_py_to_curve, &curve, &text)) {
        return NULL;
    }
    parexp_error error;
    parexp_point point;
    parexp_point_init(&point);
    PyThreadState *thread = PyEval_SaveThread();
    const parexp_status status = parexp_point_parse(&point, curve, text, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = px_py_succeeded(status, &error) ? px_py_from_point(&point) : NULL;
    parexp_point_clear(&point);
    return result;
}

static PyObject *point_add(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const parexp_curve *curve = NULL;
    PyObject *first = NULL;
    PyObject *second = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OO", px_py_to_curve, &curve, &first, &second)) {
        return NULL;
    }
    parexp_error error;
    parexp_point p;
    parexp_point q;
    parexp_point_init(&p);
    parexp_point_init(&q);
    PyObject *result = NULL;
    if (px_py_to_point(&p, first) && px_py_to_point(&q, second)) {
        PyThreadState *thread = PyEval_SaveThread();
        const parexp_status status = parexp_point_add(&p, curve, &p, &q, &error);
        PyEval_RestoreThread(thread);
        result = px_py_succeeded(status, &error) ? px_py_from_point(&p) : NULL;
    }
    parexp_point_clear(&p);
    parexp_point_clear(&q);
    return result;
}

PyMethodDef px_py_curve_functions[] = {
    {"curve_open", curve_open, METH_VARARGS, "curve_open(name, seed): a curve"},
    {"curve_parse", curve_parse, METH_VARARGS, "curve_parse(text): a curve"},
    {"curve_describe", curve_describe, METH_O,
     "curve_describe(curve): the members of parexp_curve_info"},
    {"point_parse", point_parse, METH_VARARGS, "point_parse(curve, text): a point"},
    {"point_add", point_add, METH_VARARGS, "point_add(curve, p, q): their sum"},
    {0},
};
