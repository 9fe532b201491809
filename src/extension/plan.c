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

static PyObject *make_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    const px_py_inputs *inputs = NULL;
    parexp_query q = {0};
    int message_given = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&|O&kkddpd", px_py_to_context, &context, px_py_to_inputs,
                          &inputs, px_py_to_method, &q.method, &q.bits, &q.exponent_bits, &q.phi,
                          &q.density, &message_given, &q.message_seconds)) {
        return NULL;
    }
    q.curve = PX_PY_AT(inputs->columns[0], 0);
    q.message_given = message_given;
    parexp_plan plan;
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    parexp_plan_make(context, &plan, &q, &error);
    PyEval_RestoreThread(thread);
    PyObject *dict = px_py_succeeded(&error) ? PyDict_New() : NULL;
    if (dict && plan.method.schedule && !put_members(dict, &plan)) {
        Py_CLEAR(dict);
    }
    parexp_plan_free(&plan);
    return dict;
}

PyMethodDef px_py_plan_functions[] = {
    {"plan", make_plan, METH_VARARGS,
     "plan(context, inputs, method, *numbers): the plan for those members of a parexp_query. Ranks "
     "but the first get an empty dict."},
    {0},
};
