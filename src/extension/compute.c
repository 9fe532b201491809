/* Powers and multiples. A batch is converted by one call and solved by another, so that ranks can
 * agree on a failure in between. */
#include "extension.h"

static const char capsule_name[] = "parexp_batch";

/* The numbers of one request. An mpz_t takes no memory until it is set. */
typedef union {
    struct {
        mpz_t result, operands[3];
    } power;
    struct {
        mpz_t scalar;
        parexp_point point; /* the result too */
    } multiple;
} request_numbers;

typedef struct {
    PyObject *requests; /* a tuple, which keeps the curves alive */
    size_t count;       /* of initialised numbers */
    request_numbers *numbers;
    parexp_power *powers; /* one of these two is NULL */
    parexp_multiple *multiples;
    mpz_t *factors; /* of the powers' modulus, or NULL */
    mpz_srcptr *factor_list;
    size_t factor_count;
} batch;

static void free_batch(batch *b) {
    for (request_numbers *n = b->numbers; n < b->numbers + b->count; n++) {
        if (b->powers) {
            mpz_clears(n->power.result, n->power.operands[0], n->power.operands[1],
                       n->power.operands[2], NULL);
        } else {
            mpz_clear(n->multiple.scalar);
            parexp_point_clear(&n->multiple.point);
        }
    }
    for (size_t i = 0; i < b->factor_count; i++) {
        mpz_clear(b->factors[i]);
    }
    PyMem_Free(b->factors);
    PyMem_Free(b->factor_list);
    Py_XDECREF(b->requests);
    PyMem_Free(b->numbers);
    PyMem_Free(b->powers);
    PyMem_Free(b->multiples);
    PyMem_Free(b);
}

static void destroy_batch(PyObject *capsule) {
    free_batch(PyCapsule_GetPointer(capsule, capsule_name));
}

/* Adds the next request. An operand that is the same object as in the request before, as a shared
 * modulus usually is, is not converted again. */
static bool add_power(batch *b, PyObject *request, PyObject *previous) {
    if (PyTuple_Size(request) != 3) {
        PyErr_SetString(PyExc_TypeError, "a request has three members");
        return false;
    }
    const size_t index = b->count++;
    request_numbers *n = &b->numbers[index];
    mpz_inits(n->power.result, n->power.operands[0], n->power.operands[1], n->power.operands[2],
              NULL);
    parexp_power *power = &b->powers[index];
    *power = previous ? b->powers[index - 1] : (parexp_power){0};
    power->result = n->power.result;
    mpz_srcptr *operands[] = {&power->base, &power->exponent, &power->modulus};
    for (int i = 0; i < 3; i++) {
        PyObject *operand = PyTuple_GetItem(request, i);
        if (!previous || operand != PyTuple_GetItem(previous, i)) {
            *operands[i] = n->power.operands[i];
            if (!px_py_to_mpz(n->power.operands[i], operand)) {
                return false;
            }
        }
    }
    return true;
}

static bool add_multiple(batch *b, PyObject *request) {
    parexp_multiple *multiple = &b->multiples[b->count];
    request_numbers *n = &b->numbers[b->count++];
    mpz_init(n->multiple.scalar);
    parexp_point_init(&n->multiple.point);
    PyObject *scalar = NULL;
    PyObject *point = NULL;
    if (!PyArg_ParseTuple(request, "O&O|O", px_py_to_curve, &multiple->curve, &scalar, &point)) {
        return false;
    }
    multiple->result = &n->multiple.point;
    multiple->scalar = n->multiple.scalar;
    multiple->point = point ? &n->multiple.point : NULL;
    return px_py_to_mpz(n->multiple.scalar, scalar) &&
           (!point || px_py_to_point(&n->multiple.point, point));
}

static PyObject *as_tuple(PyObject *object) {
    if (!PyTuple_Check(object) && !PyList_Check(object)) {
        return PyErr_Format(PyExc_TypeError, "expected a tuple or a list");
    }
    return PySequence_Tuple(object);
}

static bool fill_batch(batch *b, bool of_powers) {
    const Py_ssize_t count = PyTuple_Size(b->requests);
    b->numbers = PyMem_New(request_numbers, count);
    b->powers = of_powers ? PyMem_New(parexp_power, count) : NULL;
    b->multiples = of_powers ? NULL : PyMem_New(parexp_multiple, count);
    if (!b->numbers || !(b->powers || b->multiples)) {
        PyErr_NoMemory();
        return false;
    }
    PyObject *previous = NULL;
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        PyObject *request = as_tuple(PyTuple_GetItem(b->requests, i));
        ok = request && (b->powers ? add_power(b, request, previous) : add_multiple(b, request)) &&
             PyErr_CheckSignals() == 0;
        Py_XDECREF(previous);
        previous = request;
    }
    Py_XDECREF(previous);
    return ok;
}

static PyObject *make_batch(PyObject *requests, bool of_powers) {
    batch *b = PyMem_Calloc(1, sizeof *b);
    if (!b) {
        return PyErr_NoMemory();
    }
    b->requests = as_tuple(requests);
    PyObject *capsule = b->requests && fill_batch(b, of_powers)
                            ? PyCapsule_New(b, capsule_name, destroy_batch)
                            : NULL;
    if (!capsule) {
        free_batch(b);
    }
    return capsule;
}

static PyObject *powers(PyObject *Py_UNUSED(module), PyObject *requests) {
    return make_batch(requests, true);
}

static PyObject *multiples(PyObject *Py_UNUSED(module), PyObject *requests) {
    return make_batch(requests, false);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint64_t px_py_mix_number(uint64_t hash, mpz_srcptr number) {
    if (!number) {
        return mix(hash, 1);
    }
    const size_t size = mpz_size(number);
    const mp_limb_t *limbs = mpz_limbs_read(number);
    hash = mix(hash, 4 * size + 2 + (mpz_sgn(number) < 0));
    for (size_t i = 0; i < size; i++) {
        hash = mix(hash, limbs[i]);
    }
    return hash;
}

uint64_t px_py_mix_multiple(uint64_t hash, const parexp_multiple *multiple) {
    parexp_curve_info curve;
    parexp_curve_describe(&curve, multiple->curve);
    const parexp_point *point = multiple->point;
    const mpz_srcptr numbers[] = {curve.modulus,
                                  curve.a,
                                  curve.b,
                                  multiple->scalar,
                                  point ? point->x : curve.gx,
                                  point ? point->y : curve.gy};
    for (size_t i = 0; i < sizeof numbers / sizeof(mpz_srcptr); i++) {
        hash = px_py_mix_number(hash, numbers[i]);
    }
    return mix(hash, 2 * curve.binary + (point && point->infinity));
}

/* Lets ranks notice that they were given different requests by mistake. */
static PyObject *checksum(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const batch *b = PyCapsule_GetPointer(capsule, capsule_name);
    if (!b) {
        return NULL;
    }
    uint64_t hash = b->count;
    for (size_t i = 0; i < b->count; i++) {
        if (b->powers) {
            hash = px_py_mix_number(hash, b->powers[i].base);
            hash = px_py_mix_number(hash, b->powers[i].exponent);
            hash = px_py_mix_number(hash, b->powers[i].modulus);
        } else {
            hash = px_py_mix_multiple(hash, &b->multiples[i]);
        }
    }
    return PyLong_FromUnsignedLongLong(hash);
}

static PyObject *set_factors(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule = NULL;
    PyObject *factors = NULL;
    batch *b = PyArg_ParseTuple(arguments, "OO!", &capsule, &PyTuple_Type, &factors)
                   ? PyCapsule_GetPointer(capsule, capsule_name)
                   : NULL;
    if (!b) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(factors);
    b->factors = PyMem_New(mpz_t, count);
    b->factor_list = PyMem_New(mpz_srcptr, count);
    if (!b->factors || !b->factor_list) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        mpz_init(b->factors[b->factor_count++]);
        b->factor_list[i] = b->factors[i];
        if (!px_py_to_mpz(b->factors[i], PyTuple_GetItem(factors, i))) {
            return NULL;
        }
    }
    Py_RETURN_NONE;
}

static PyObject *list_results(const batch *b) {
    PyObject *results = PyList_New((Py_ssize_t)b->count);
    for (size_t i = 0; results && i < b->count; i++) {
        PyObject *result = b->powers ? px_py_from_mpz(b->powers[i].result)
                                     : px_py_from_point(b->multiples[i].result);
        if (!result || PyList_SetItem(results, (Py_ssize_t)i, result) != 0) {
            Py_CLEAR(results);
        }
    }
    return results;
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    parexp_context *context = NULL;
    PyObject *capsule = NULL;
    parexp_method method;
    if (!PyArg_ParseTuple(arguments, "O&OO&", px_py_to_context, &context, &capsule, px_py_to_method,
                          &method)) {
        return NULL;
    }
    const batch *b = PyCapsule_GetPointer(capsule, capsule_name);
    if (!b) {
        return NULL;
    }
    parexp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const parexp_status status =
        b->factors  ? parexp_powmod_crt_batch(context, b->powers, b->count, b->factor_list,
                                              b->factor_count, &method, &error)
        : b->powers ? parexp_powmod_batch(context, b->powers, b->count, &method, &error)
                    : parexp_scalar_mult_batch(context, b->multiples, b->count, &method, &error);
    PyEval_RestoreThread(thread);
    return px_py_succeeded(status, &error) ? list_results(b) : NULL;
}

/* The commonest call, which may last only microseconds, makes no batch. */
static PyObject *powmod(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    parexp_context *context = NULL;
    if (count != 4) {
        return PyErr_Format(PyExc_TypeError, "powmod takes four arguments");
    }
    if (!px_py_to_context(arguments[0], &context)) {
        return NULL;
    }
    mpz_t base, exponent, modulus;
    mpz_inits(base, exponent, modulus, NULL);
    PyObject *result = NULL;
    if (px_py_to_mpz(base, arguments[1]) && px_py_to_mpz(exponent, arguments[2]) &&
        px_py_to_mpz(modulus, arguments[3])) {
        parexp_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const parexp_status status =
            parexp_powmod(context, base, base, exponent, modulus, NULL, &error);
        PyEval_RestoreThread(thread);
        result = px_py_succeeded(status, &error) ? px_py_from_mpz(base) : NULL;
    }
    mpz_clears(base, exponent, modulus, NULL);
    return result;
}

PyMethodDef px_py_compute_functions[] = {
    {"powmod", (PyCFunction)(void (*)(void))powmod, METH_FASTCALL,
     "powmod(context, base, exponent, modulus): the power, by the automatic method"},
    {"powers", powers, METH_O, "powers(requests): a batch, from each (base, exponent, modulus)"},
    {"multiples", multiples, METH_O,
     "multiples(requests): a batch, from each (curve, scalar) or (curve, scalar, point)"},
    {"checksum", checksum, METH_O, "checksum(batch): an int that is equal for equal requests"},
    {"set_factors", set_factors, METH_VARARGS,
     "set_factors(batch, factors): solve its powers by CRT; call it once"},
    {"solve", solve, METH_VARARGS, "solve(context, batch, method): its results; call it once"},
    {0},
};
