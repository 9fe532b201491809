/* parexp_plan_make, with the plan as a dict. */
#include "extension.h"

static PyObject *list_of(const void *values, size_t count, bool real) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = real ? PyFloat_FromDouble(((const double *)values)[i])
                              : PyLong_FromSize_t(((const size_t *)values)[i]);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *describe(const parexp_plan *p) {
#define METHOD(key) #key, p->method.key
#define MEMBER(key) #key, p->key
#define FLAG(key) #key, PyBool_FromLong(p->key)
    return Py_BuildValue(
        "{sz sz sz sz sz si si si si sk sd sN sd sd sd sN si si sd sd sd sN sN}", METHOD(schedule),
        METHOD(recoding), METHOD(kernel), METHOD(coords), METHOD(formulas), METHOD(window),
        METHOD(arity), METHOD(ranks), METHOD(threads), MEMBER(exponent_bits), MEMBER(phi),
        FLAG(phi_measured), MEMBER(density), MEMBER(doubling_seconds), MEMBER(message_seconds),
        FLAG(message_measured), MEMBER(paper_ranks), MEMBER(best_ranks), MEMBER(predicted_seconds),
        MEMBER(predicted_speedup), MEMBER(speedup_limit), "points",
        list_of(p->points, p->point_count, true), "cuts", list_of(p->cuts, p->cut_count, false));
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
    PX_PY_WITHOUT_GIL(parexp_plan_make(context, &plan, &q, &error));
    PyObject *dict = px_py_succeeded(&error) ? describe(&plan) : NULL;
    parexp_plan_free(&plan);
    return dict;
}

PyMethodDef px_py_plan_functions[] = {
    {"plan", make_plan, METH_VARARGS,
     "plan(context, inputs, method, *numbers): the plan for those members of a parexp_query."},
    {0},
};
