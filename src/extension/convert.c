/* Between Python's values and the library's. The stable ABI hides an int's digits, so long numbers
 * pass through int.to_bytes and int.from_bytes. */
#include "extension.h"

#include <endian.h>

#include "base/limits.h"

/* As mpz_import and mpz_export take it: little-endian words, the least significant first. */
#define LITTLE_ENDIAN_LIMBS -1, sizeof(mp_limb_t), -1, 0

static PyObject *bit_length, *to_bytes, *from_bytes, *little;
static PyObject *word_limit, *short_limit, *short_bytes;
static PyObject *parexp_error_class, *wrong_result_error;
PyObject *px_py_input_error;

bool px_py_prepare_conversions(void) {
    PyObject *integer = (PyObject *)&PyLong_Type;
    PX_PY_OWNED PyObject *errors = PyImport_ImportModule("parexp.errors");
    return errors && (parexp_error_class = PyObject_GetAttrString(errors, "ParexpError")) &&
           (wrong_result_error = PyObject_GetAttrString(errors, "WrongResultError")) &&
           (px_py_input_error = PyObject_GetAttrString(errors, "InputError")) &&
           (bit_length = PyObject_GetAttrString(integer, "bit_length")) &&
           (to_bytes = PyObject_GetAttrString(integer, "to_bytes")) &&
           (from_bytes = PyObject_GetAttrString(integer, "from_bytes")) &&
           (little = PyUnicode_InternFromString("little")) &&
           (word_limit = PyLong_FromDouble(0x1p64)) && (short_limit = PyLong_FromDouble(0x1p256)) &&
           (short_bytes = PyLong_FromLong(PX_PY_SHORT_WORDS * sizeof(uint64_t)));
}

bool px_py_blame(Py_ssize_t index) {
    if (index >= 0 && PyErr_ExceptionMatches(parexp_error_class)) {
        PyObject *type = NULL, *value = NULL, *traceback = NULL;
        PyErr_Fetch(&type, &value, &traceback);
        PyErr_NormalizeException(&type, &value, &traceback);
        PX_PY_OWNED PyObject *number = PyLong_FromSsize_t(index);
        if (number) {
            PyObject_SetAttrString(value, "index", number);
        }
        PyErr_Restore(type, value, traceback);
    }
    return false;
}

bool px_py_succeeded(const parexp_error *error) {
    if (PyErr_Occurred()) {
        return false;
    }
    if (error->status == PAREXP_STOPPED) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
    } else if (error->status != PAREXP_OK) {
        PyErr_Format(error->status == PAREXP_BAD_INPUT ? px_py_input_error
                     : error->status == PAREXP_WRONG   ? wrong_result_error
                                                       : parexp_error_class,
                     "%s", error->message); /* %s replaces what is not UTF-8 */
    }
    return error->status == PAREXP_OK || px_py_blame(error->index);
}

/* A number past every limit is never copied. */
static bool import_long(mpz_ptr r, PyObject *integer, bool negative) {
    PX_PY_OWNED PyObject *length = PyObject_CallFunctionObjArgs(bit_length, integer, NULL);
    if (!length) {
        return false;
    }
    const size_t bits = PyLong_AsSize_t(length);
    if (bits > PX_MAX_SCALAR_BITS) {
        return PyErr_Format(
            px_py_input_error,
            "a number has %zu bits; the limit is %zu for an exponent or scalar, and %d "
            "for any other",
            bits, PX_MAX_SCALAR_BITS, PX_MAX_BITS);
    }
    const size_t limbs = (bits + GMP_LIMB_BITS - 1) / GMP_LIMB_BITS;
    PX_PY_OWNED PyObject *magnitude = negative ? PyNumber_Negative(integer) : Py_NewRef(integer);
    PX_PY_OWNED PyObject *size = magnitude ? PyLong_FromSize_t(limbs * sizeof(mp_limb_t)) : NULL;
    PX_PY_OWNED PyObject *bytes =
        size ? PyObject_CallFunctionObjArgs(to_bytes, magnitude, size, little, NULL) : NULL;
    if (!bytes) {
        return false;
    }
    mpz_import(r, limbs, LITTLE_ENDIAN_LIMBS, PyBytes_AsString(bytes));
    if (negative) {
        mpz_neg(r, r);
    }
    return true;
}

bool px_py_to_mpz(mpz_ptr r, PyObject *object) {
    PX_PY_OWNED PyObject *integer = PyNumber_Index(object);
    if (!integer) {
        return false;
    }
    int overflow = 0;
    const long small = PyLong_AsLongAndOverflow(integer, &overflow);
    if (!overflow) {
        mpz_set_si(r, small);
    }
    return !overflow || import_long(r, integer, overflow < 0);
}

bool px_py_is_word(uint64_t *r, PyObject *object) {
    if (!PyLong_CheckExact(object)) {
        return false;
    }
    int overflow = 0;
    const long small = PyLong_AsLongAndOverflow(object, &overflow);
    if (overflow > 0 && PyObject_RichCompareBool(object, word_limit, Py_LT) > 0) {
        *r = PyLong_AsUnsignedLongMask(object);
        return true;
    }
    *r = (uint64_t)small;
    return small >= 0;
}

bool px_py_is_short(uint64_t *r, PyObject *object) {
    int overflow = 0;
    const bool fits = PyLong_CheckExact(object) && PyLong_AsLongAndOverflow(object, &overflow) &&
                      overflow > 0 && PyObject_RichCompareBool(object, short_limit, Py_LT) > 0;
    PX_PY_OWNED PyObject *bytes =
        fits ? PyObject_CallFunctionObjArgs(to_bytes, object, short_bytes, little, NULL) : NULL;
    if (!bytes) {
        PyErr_Clear();
        return false;
    }
    memcpy(r, PyBytes_AsString(bytes), PX_PY_SHORT_WORDS * sizeof *r);
    for (int i = 0; i < PX_PY_SHORT_WORDS; i++) {
        r[i] = le64toh(r[i]);
    }
    return true;
}

int px_py_to_words(PyObject *object, void *words) {
    PX_PY_OWNED PyObject *layout = PyObject_GetAttrString(object, "layout");
    PyObject *address = NULL;
    Py_ssize_t step = 0;
    int is_signed = 0;
    const bool ok = layout && PyArg_ParseTuple(layout, "Onp", &address, &step, &is_signed);
    *(parexp_words *)words = (parexp_words){ok ? PyLong_AsVoidPtr(address) : NULL, step, is_signed};
    return ok;
}

PyObject *px_py_from_mpz(mpz_srcptr number) {
    if (!number) {
        return Py_NewRef(Py_None);
    }
    const size_t limbs = mpz_size(number);
    if (limbs <= 1) {
        return PyLong_FromUnsignedLong(mpz_get_ui(number));
    }
    PX_PY_OWNED PyObject *bytes =
        PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(limbs * sizeof(mp_limb_t)));
    if (!bytes) {
        return NULL;
    }
    mpz_export(PyBytes_AsString(bytes), NULL, LITTLE_ENDIAN_LIMBS, number);
    return PyObject_CallFunctionObjArgs(from_bytes, bytes, little, NULL);
}

bool px_py_to_point(parexp_point *r, PyObject *object) {
    PyObject *x = NULL;
    PyObject *y = NULL;
    r->infinity = object == Py_None;
    return r->infinity || (PyArg_UnpackTuple(object, "point", 2, 2, &x, &y) &&
                           px_py_to_mpz(r->x, x) && px_py_to_mpz(r->y, y));
}

PyObject *px_py_from_point(const parexp_point *point) {
    if (point->infinity) {
        return Py_NewRef(Py_None);
    }
    PyObject *x = px_py_from_mpz(point->x);
    return x ? Py_BuildValue("NN", x, px_py_from_mpz(point->y)) : NULL;
}

int px_py_to_method(PyObject *object, void *method) {
    parexp_method *m = method;
    return PyArg_ParseTuple(object, "yyyyyiiii", &m->schedule, &m->recoding, &m->kernel, &m->coords,
                            &m->formulas, &m->window, &m->arity, &m->ranks, &m->threads);
}
