/* parexp_plan_make, with the plan as a dict. */
#include "extension.h"

static PyObject *list_of(const double *reals, const size_t *sizes, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = reals ? PyFloat_FromDouble(reals[i]) : PyLong_FromSize_t(sizes[i]);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

/* Takes the reference to `value`. */
static bool put(PyObject *dict, const char *key, PyObject *value) {
    const bool ok = value && PyDict_SetItemString(dict, key, value) == 0;
    Py_XDECREF(value);
    return ok;
}

static bool put_members(PyObject *dict, const parexp_plan *plan) {
#define TEXT(key) put(dict, #key, PyUnicode_FromString(plan->method.key))
#define COUNT(key) put(dict, #key, PyLong_FromLong(plan->method.key))
#define INTEGER(key) put(dict, #key, PyLong_FromLong((long)plan->key))
#define REAL(key) put(dict, #key, PyFloat_FromDouble(plan->key))
#define FLAG(key) put(dict, #key, PyBool_FromLong(plan->key))
    return TEXT(schedule) && TEXT(recoding) && TEXT(kernel) && TEXT(coords) && TEXT(formulas) &&
           COUNT(window) && COUNT(arity) && COUNT(ranks) && COUNT(threads) &&
           INTEGER(exponent_bits) && REAL(phi) && FLAG(phi_measured) && REAL(density) &&
           REAL(doubling_seconds) && REAL(message_seconds) && FLAG(message_measured) &&
           INTEGER(paper_ranks) && INTEGER(best_ranks) && REAL(predicted_seconds) &&
           REAL(predicted_speedup) && REAL(speedup_limit) &&
           put(dict, "points", list_of(plan->points, NULL, plan->point_count)) &&
           put(dict, "cuts", list_of(NULL, plan->cuts, plan->cut_count));
}

static bool take_query(parexp_query *query, PyObject *members) {
    PyObject *curve = NULL;
    Py_ssize_t bits = 0;
    Py_ssize_t exponent_bits = 0;
    int message_given = 0;
    if (!PyArg_ParseTuple(members, "OnnddpdO&", &curve, &bits, &exponent_bits, &query->phi,
                          &query->density, &message_given, &query->message_seconds, px_py_to_method,
                          &query->method)) {
        return false;
    }
    query->bits = bits;
    query->exponent_bits = exponent_bits;
    query->message_given = message_given;
    return curve == Py_None || px_py_to_curve(curve, &query->curve);
}

static PyObject *make_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    PyObject *members = NULL;
    parexp_query query = {0};
    if (!PyArg_ParseTuple(arguments, "O&O", px_py_to_context, &context, &members) ||
        (members != Py_None && !take_query(&query, members))) {
        return NULL;
    }
    parexp_plan plan;
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const parexp_status status = parexp_plan_make(context, &plan, &query, &error);
    PyEval_RestoreThread(thread);
    PyObject *dict = px_py_succeeded(status, &error) ? PyDict_New() : NULL;
    if (dict && members != Py_None && !put_members(dict, &plan)) {
        Py_CLEAR(dict);
    }
    parexp_plan_free(&plan);
    return dict;
}

PyMethodDef px_py_plan_functions[] = {
    {"plan", make_plan, METH_VARARGS,
     "plan(context, query): the plan, for a tuple of parexp_query's members. Ranks but the first "
     "pass None, and get an empty dict."},
    {0},
};
