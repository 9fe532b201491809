/* Curves, and points as text. */
#include "extension.h"

#include "base/limits.h"

static const char capsule_name[] = "parexp_curve";

/* Also from a Curve, which unlike its capsule can be pickled. */
int px_py_to_curve(PyObject *object, void *curve) {
    PX_PY_OWNED PyObject *capsule =
        PyCapsule_CheckExact(object) ? Py_NewRef(object) : PyObject_GetAttrString(object, "handle");
    *(parexp_curve **)curve = capsule ? PyCapsule_GetPointer(capsule, capsule_name) : NULL;
    return *(parexp_curve **)curve != NULL;
}

static void close_curve(PyObject *capsule) {
    parexp_curve_close(PyCapsule_GetPointer(capsule, capsule_name));
}

/* For "O&" in Py_BuildValue. */
static PyObject *number(void *mpz) {
    return px_py_from_mpz(mpz);
}

static PyObject *hold(parexp_curve *curve, const parexp_error *error) {
    PyObject *capsule =
        px_py_succeeded(error) ? PyCapsule_New(curve, capsule_name, close_curve) : NULL;
    if (!capsule) {
        parexp_curve_close(curve);
    }
    return capsule;
}

static PyObject *curve_restrict(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const parexp_curve *curve = NULL;
    const char *subgroup = NULL;
    parexp_error error;
    return PyArg_ParseTuple(arguments, "O&y", px_py_to_curve, &curve, &subgroup)
               ? hold(parexp_curve_restrict(curve, subgroup, &error), &error)
               : NULL;
}

static PyObject *curve_open(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text = NULL;
    long long seed = -1;
    if (!PyArg_ParseTuple(arguments, "y|L", &text, &seed)) {
        return NULL;
    }
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_stop_when(NULL, px_py_is_interrupted, NULL);
    parexp_curve *curve =
        seed < 0 ? parexp_curve_parse(text, &error) : parexp_curve_open(text, seed, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule = hold(curve, &error);
    if (!capsule) {
        return NULL;
    }
    parexp_curve_info c;
    parexp_curve_describe(&c, curve);
    PyObject *name = PyUnicode_FromFormat("%s", c.name); /* a file's name need not be UTF-8 */
    return Py_BuildValue("NOnO&O&O&O&O&O&O&N", name, c.binary ? Py_True : Py_False,
                         (Py_ssize_t)c.bits, number, c.modulus, number, c.a, number, c.b, number,
                         c.gx, number, c.gy, number, c.order, number, c.cofactor, capsule);
}

static PyObject *point_format(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const parexp_curve *curve = NULL;
    const char *format = NULL;
    PyObject *given = NULL;
    char text[PX_MAX_CURVE_BITS + 16];
    parexp_error error;
    parexp_point point;
    parexp_point_init(&point);
    const bool ok = PyArg_ParseTuple(arguments, "O&Os", px_py_to_curve, &curve, &given, &format) &&
                    px_py_to_point(&point, given) &&
                    (parexp_point_format(text, sizeof text, curve, &point, format, &error),
                     px_py_succeeded(&error));
    parexp_point_clear(&point);
    return ok ? PyUnicode_FromString(text) : NULL;
}

PyMethodDef px_py_curve_functions[] = {
    {"curve_open", curve_open, METH_VARARGS,
     "curve_open(name, seed), or (a curve file's text): the members of parexp_curve_info, and the "
     "curve"},
    {"curve_restrict", curve_restrict, METH_VARARGS, "curve_restrict(curve, subgroup): a curve"},
    {"point_format", point_format, METH_VARARGS, "point_format(curve, point, format): a str"},
    {0},
};
