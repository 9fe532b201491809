/* The operations: what each takes, and the function of parexp.h that carries it out. */
#include "extension.h"

struct px_py_call {
    parexp_context *context;
    parexp_table *table;
    const px_py_column *in; /* in the order of the operation's operands */
    px_py_column out;
    const parexp_method *method;
    void *requests; /* room for a `request` for each result */
    parexp_error error;
};

typedef union {
    parexp_power power;
    parexp_multiple multiple;
} request;

static void powmod(px_py_call *c) {
    parexp_power *powers = c->requests;
    const size_t count = c->out.count;
    for (size_t i = 0; i < count; i++) {
        powers[i] = (parexp_power){PX_PY_AT(c->out, i), PX_PY_AT(c->in[0], i),
                                   PX_PY_AT(c->in[1], i), PX_PY_AT(c->in[2], i)};
    }
    const px_py_column *factors = &c->in[3];
    if (factors->count > 0) {
        parexp_powmod_crt_batch(c->context, powers, count, factors->list, factors->count, c->method,
                                &c->error);
    } else {
        parexp_powmod_batch(c->context, powers, count, c->method, &c->error);
    }
}

static void scalar_mult(px_py_call *c) {
    parexp_multiple *multiples = c->requests;
    for (size_t i = 0; i < c->out.count; i++) {
        multiples[i] = (parexp_multiple){PX_PY_AT(c->out, i), PX_PY_AT(c->in[0], i),
                                         PX_PY_AT(c->in[1], i), PX_PY_AT(c->in[2], i)};
    }
    parexp_scalar_mult_batch(c->context, multiples, c->out.count, c->method, &c->error);
}

static void table_powmod(px_py_call *c) {
    parexp_table_powmod_batch(c->table, c->out.list, c->in[0].list, c->out.count, &c->error);
}

static void table_scalar_mult(px_py_call *c) {
    parexp_table_scalar_mult_batch(c->table, c->out.values, c->in[0].list, c->out.count, &c->error);
}

static void multi_powmod(px_py_call *c) {
    parexp_multi_powmod(c->context, c->out.values, c->in[1].list, c->in[0].list, c->in[0].count,
                        PX_PY_AT(c->in[2], 0), c->method, &c->error);
}

static void multi_scalar_mult(px_py_call *c) {
    parexp_multi_scalar_mult(c->context, c->out.values, PX_PY_AT(c->in[2], 0), c->in[0].list,
                             c->in[1].list, c->in[0].count, c->method, &c->error);
}

static const size_t *counts_of(const px_py_call *c) {
    size_t *counts = c->requests;
    for (size_t i = 0; i < c->out.count; i++) {
        counts[i] = mpz_get_ui(PX_PY_AT(c->in[0], i));
    }
    return counts;
}

static void multi_powmod_batch(px_py_call *c) {
    parexp_multi_powmod_batch(c->context, c->out.list, c->in[2].list, c->in[1].list, counts_of(c),
                              c->out.count, PX_PY_AT(c->in[3], 0), c->method, &c->error);
}

static void multi_scalar_mult_batch(px_py_call *c) {
    parexp_multi_scalar_mult_batch(c->context, c->out.values, PX_PY_AT(c->in[3], 0), c->in[1].list,
                                   c->in[2].list, counts_of(c), c->out.count, c->method, &c->error);
}

static void point_add(px_py_call *c) {
    parexp_point_add(c->out.values, PX_PY_AT(c->in[0], 0), PX_PY_AT(c->in[1], 0),
                     PX_PY_AT(c->in[2], 0), &c->error);
}

static const px_py_operation operations[] = {
    {"powmod", {BASE, EXPONENT, MODULUS, FACTOR}, powmod, NUMBER, .row_width = 3},
    {"table_powmod", {EXPONENT}, table_powmod, NUMBER, .on_table = true},
    {"table_scalar_mult", {SCALAR}, table_scalar_mult, POINT, .on_table = true},
    {"scalar_mult", {CURVE, SCALAR, POINT}, scalar_mult, POINT, .row_width = 3},
    {"point_add", {CURVE, POINT, POINT}, point_add, .result = POINT},
    {"multi_powmod", {EXPONENT, BASE, MODULUS}, multi_powmod, NUMBER, .of_terms = true},
    {"multi_scalar_mult", {SCALAR, POINT, CURVE}, multi_scalar_mult, POINT, .of_terms = true},
    {"multi_powmod_batch", {COUNT, EXPONENT, BASE, MODULUS}, multi_powmod_batch, .result = NUMBER},
    {"multi_scalar_mult_batch",
     {COUNT, SCALAR, POINT, CURVE},
     multi_scalar_mult_batch,
     .result = POINT},
    {"fixed_base", .operands = {BASE, MODULUS}},
    {"fixed_point", .operands = {POINT, CURVE}},
    {"plan", .operands = {CURVE}},
};

const px_py_operation *px_py_find_operation(PyObject *name) {
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    for (size_t i = 0; text && i < sizeof operations / sizeof *operations; i++) {
        if (strcmp(text, operations[i].name) == 0) {
            return &operations[i];
        }
    }
    PyErr_SetObject(PyExc_KeyError, name);
    return NULL;
}

/* Fills c->out, which is to be cleared even after a failure. The handle may be None. */
static bool carry_out(px_py_call *c, PyObject *handle, const px_py_inputs *inputs) {
    const px_py_operation *o = inputs->operation;
    const size_t count = o->of_terms ? 1 : inputs->columns[0].count;
    c->in = inputs->columns;
    if (!px_py_column_init(&c->out, o->result, count) ||
        !(o->on_table ? px_py_to_table(handle, (void *)&c->table)
                      : handle == Py_None || px_py_to_context(handle, (void *)&c->context))) {
        return false;
    }
    request only;
    c->requests = count > 1 && !o->on_table ? PyMem_New(request, count) : &only;
    if (!c->requests) {
        return PyErr_NoMemory();
    }
    while (c->out.count < count) {
        px_py_column_grow(&c->out);
    }
    PyThreadState *thread = PyEval_SaveThread();
    o->solve(c);
    PyEval_RestoreThread(thread);
    if (c->requests != &only) {
        PyMem_Free(c->requests);
    }
    c->requests = NULL;
    return px_py_succeeded(&c->error);
}

static PyObject *result_at(const px_py_column *out, size_t index) {
    return out->kind == NUMBER ? px_py_from_mpz(PX_PY_AT(*out, index))
                               : px_py_from_point(PX_PY_AT(*out, index));
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *handle = NULL;
    const px_py_inputs *inputs = NULL;
    parexp_method method = {0};
    if (!PyArg_ParseTuple(arguments, "OO&|O&", &handle, px_py_to_inputs, &inputs, px_py_to_method,
                          &method)) {
        return NULL;
    }
    px_py_call c = {.method = &method};
    PyObject *results = carry_out(&c, handle, inputs) ? PyList_New((Py_ssize_t)c.out.count) : NULL;
    for (size_t i = 0; results && i < c.out.count; i++) {
        PyObject *result = result_at(&c.out, i);
        if (!result || PyList_SetItem(results, (Py_ssize_t)i, result) != 0) {
            Py_CLEAR(results);
        }
    }
    px_py_column_clear(&c.out);
    return results;
}

/* The commonest calls may last only microseconds, so this one makes no object but its result. */
static PyObject *solve_one(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
    if (count < 3) {
        return PyErr_Format(PyExc_TypeError, "solve_one takes operands");
    }
    px_py_inputs inputs;
    PyObject *result = NULL;
    if (px_py_inputs_init(&inputs, arguments[1], arguments + 2, count - 2)) {
        px_py_call c;
        c.method = NULL;
        result = carry_out(&c, arguments[0], &inputs) ? result_at(&c.out, 0) : NULL;
        px_py_column_clear(&c.out);
    }
    px_py_inputs_clear(&inputs);
    return result;
}

PyMethodDef px_py_operation_functions[] = {
    {"solve", solve, METH_VARARGS, "solve(context or table, inputs[, method]): a list of results"},
    {"solve_one", (PyCFunction)(void (*)(void))solve_one, METH_FASTCALL,
     "solve_one(context or table, operation, *operands): one result, by the automatic method"},
    {0},
};
