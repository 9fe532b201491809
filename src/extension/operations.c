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

/* One sum's two lists and domain, or a batch's after their counts. */
static void sums(px_py_call *c) {
    const px_py_column *t = &c->in[c->in->kind == COUNT];
    size_t *counts = c->requests;
    for (size_t i = 0; i < c->out.count; i++) {
        counts[i] = t == c->in ? t->count : mpz_get_ui(PX_PY_AT(c->in[0], i));
    }
    if (c->out.kind == POINT) {
        parexp_multi_scalar_mult_batch(c->context, c->out.values, PX_PY_AT(t[2], 0), t[0].list,
                                       t[1].list, counts, c->out.count, c->method, &c->error);
    } else {
        parexp_multi_powmod_batch(c->context, c->out.list, t[0].list, t[1].list, counts,
                                  c->out.count, PX_PY_AT(t[2], 0), c->method, &c->error);
    }
}

static void local_product(px_py_call *c) {
    parexp_multi_powmod_local(c->context, c->out.values, c->in[0].list, c->in[1].list,
                              c->in[0].count, PX_PY_AT(c->in[2], 0), c->method, &c->error);
}

static void local_sum(px_py_call *c) {
    parexp_multi_scalar_mult_local(c->context, c->out.values, PX_PY_AT(c->in[2], 0), c->in[0].list,
                                   c->in[1].list, c->in[0].count, c->method, &c->error);
}

/* One list of scalars, or a batch of equally long ones after their counts. */
static void prepared_sums(px_py_call *c) {
    const px_py_column *k = &c->in[c->in->kind == COUNT];
    const size_t count = c->out.count, terms = count ? k->count / count : 0;
    if (k->kind == SCALAR) {
        parexp_table_multi_scalar_mult_batch(c->table, c->out.values, k->list, terms, count,
                                             &c->error);
    } else {
        parexp_table_multi_powmod_batch(c->table, c->out.list, k->list, terms, count, &c->error);
    }
}

static void point_parse(px_py_call *c) {
    parexp_point_parse_batch(c->out.values, PX_PY_AT(c->in[1], 0), c->in[0].list, c->out.count,
                             &c->error);
}

static void point_add(px_py_call *c) {
    parexp_point_add(c->out.values, PX_PY_AT(c->in[0], 0), PX_PY_AT(c->in[1], 0),
                     PX_PY_AT(c->in[2], 0), &c->error);
}

static const px_py_operation operations[] = {
    {"powmod", {BASE, EXPONENT, MODULUS, FACTOR}, powmod, NUMBER, IN_ROWS},
    {"table_powmod", {EXPONENT}, table_powmod, NUMBER, ON_TABLE},
    {"table_scalar_mult", {SCALAR}, table_scalar_mult, POINT, ON_TABLE},
    {"scalar_mult", {CURVE, SCALAR, POINT}, scalar_mult, .result = POINT},
    {"point_add", {CURVE, POINT, POINT}, point_add, .result = POINT},
    {"point_parse", {TEXT, CURVE}, point_parse, .result = POINT},
    {"multi_powmod", {BASE, EXPONENT, MODULUS}, sums, NUMBER, OF_TERMS},
    {"multi_scalar_mult", {SCALAR, POINT, CURVE}, sums, POINT, OF_TERMS},
    {"multi_powmod_batch", {COUNT, BASE, EXPONENT, MODULUS}, sums, .result = NUMBER},
    {"multi_scalar_mult_batch", {COUNT, SCALAR, POINT, CURVE}, sums, .result = POINT},
    {"multi_powmod_local", {BASE, EXPONENT, MODULUS}, local_product, NUMBER, OF_TERMS},
    {"multi_scalar_mult_local", {SCALAR, POINT, CURVE}, local_sum, POINT, OF_TERMS},
    {"table_multi_powmod", {EXPONENT}, prepared_sums, NUMBER, ON_TABLE | OF_TERMS},
    {"table_multi_scalar_mult", {SCALAR}, prepared_sums, POINT, ON_TABLE | OF_TERMS},
    {"table_multi_powmod_batch", {COUNT, EXPONENT}, prepared_sums, NUMBER, ON_TABLE},
    {"table_multi_scalar_mult_batch", {COUNT, SCALAR}, prepared_sums, POINT, ON_TABLE},
    {"prepared_bases", {BASE, MODULUS}, .traits = OF_TERMS},
    {"prepared_points", {POINT, CURVE}, .traits = OF_TERMS},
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
    const size_t count = o->traits & OF_TERMS ? 1 : inputs->columns[0].count;
    c->in = inputs->columns;
    if (!px_py_column_init(&c->out, o->result, count) ||
        !(o->traits & ON_TABLE
              ? px_py_to_table(handle, (void *)&c->table)
              : handle == Py_None || px_py_to_context(handle, (void *)&c->context))) {
        return false;
    }
    request only;
    c->requests = count > 1 && !(o->traits & ON_TABLE) ? PyMem_New(request, count) : &only;
    if (!c->requests) {
        return PyErr_NoMemory();
    }
    while (c->out.count < count) {
        px_py_column_grow(&c->out);
    }
    PX_PY_WITHOUT_GIL(o->solve(c));
    if (c->requests != &only) {
        PyMem_Free(c->requests);
    }
    c->requests = NULL;
    if (count == 1 && c->in->kind == COUNT && c->error.index > 0) {
        c->error.index = 0; /* the library names the term of a lone request */
    }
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
    parexp_words words = {0};
    if (!PyArg_ParseTuple(arguments, "OO&|O&O&", &handle, px_py_to_inputs, &inputs, px_py_to_method,
                          &method, px_py_to_words, &words)) {
        return NULL;
    }
    px_py_call c = {.method = &method};
    const bool ok = carry_out(&c, handle, inputs);
    PyObject *results = ok ? PyList_New(words.values ? 0 : (Py_ssize_t)c.out.count) : NULL;
    for (size_t i = 0; results && i < c.out.count; i++) {
        if (words.values) {
            ((uint64_t *)words.values)[i] = mpz_get_ui(PX_PY_AT(c.out, i));
            continue;
        }
        PyObject *result = result_at(&c.out, i);
        if (!result || PyList_SetItem(results, (Py_ssize_t)i, result) != 0) {
            Py_CLEAR(results);
        }
    }
    px_py_column_clear(&c.out);
    return results;
}

static PyObject *powmod_words(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    parexp_words r, g, e, m;
    Py_ssize_t count = 0;
    int threads = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&ni", px_py_to_words, &r, px_py_to_context, &context,
                          px_py_to_words, &g, px_py_to_words, &e, px_py_to_words, &m, &count,
                          &threads)) {
        return NULL;
    }
    parexp_error error;
    PX_PY_WITHOUT_GIL(parexp_powmod_words(context, (uint64_t *)r.values, g, e, m, (size_t)count,
                                          threads, &error));
    return px_py_succeeded(&error) ? Py_NewRef(Py_None) : NULL;
}

/* This takes less time than a context or another thread would need to get ready. */
static PyObject *powmod_word(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                             Py_ssize_t count) {
    uint64_t g = 0, e = 0, m = 0;
    return count == 3 && px_py_is_word(&m, arguments[2]) && m > 0 &&
                   px_py_is_word(&e, arguments[1]) && px_py_is_word(&g, arguments[0])
               ? PyLong_FromUnsignedLong(parexp_powmod_word(g, e, m))
               : Py_NewRef(Py_None);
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
    {"solve", solve, METH_VARARGS,
     "solve(context or table, inputs[, method, Words]): a list of results, or they go to the "
     "Words"},
    {"powmod_words", powmod_words, METH_VARARGS,
     "powmod_words(results, context, bases, exponents, moduli, count, threads), on Words"},
    {"powmod_word", (PyCFunction)(void (*)(void))powmod_word, METH_FASTCALL,
     "powmod_word(g, e, m): the power, or None unless all are unsigned words and m is not 0"},
    {"solve_one", (PyCFunction)(void (*)(void))solve_one, METH_FASTCALL,
     "solve_one(context or table, operation, *operands): one result, by the automatic method"},
    {0},
};
