/* An operation's inputs, as a column of values for each operand. */
#include "extension.h"

static const char capsule_name[] = "parexp_inputs";

static const char *const names[] = {
    [BASE] = "base",     [EXPONENT] = "exponent", [MODULUS] = "modulus", [FACTOR] = "factor",
    [SCALAR] = "scalar", [POINT] = "point",       [CURVE] = "curve"};

static size_t value_size(px_py_kind kind) {
    return kind > POINT ? 0 : kind == POINT ? sizeof(parexp_point) : sizeof(mpz_t);
}

bool px_py_column_init(px_py_column *column, px_py_kind kind, size_t count) {
    *column = (px_py_column){kind, .list = &column->only_pointer, .values = &column->only_value,
                             .words = column->only_words};
    if (count <= 1) {
        return true;
    }
    column->list = PyMem_Calloc(count, sizeof(void *) + sizeof *column->words + value_size(kind));
    if (!column->list) {
        PyErr_NoMemory();
        return false;
    }
    column->words = (void *)((void **)column->list + count);
    column->values = column->words + count;
    return true;
}

static void *append(px_py_column *column, void *value) {
    return PX_PY_AT(*column, column->count++) = value;
}

void *px_py_column_grow(px_py_column *column) {
    void *value = (char *)column->values + column->stored++ * value_size(column->kind);
    if (column->kind == POINT) {
        parexp_point_init(value);
    } else {
        mpz_init(value);
    }
    return append(column, value);
}

/* A number in the column's own words needs no memory of GMP's. The size has its sign. */
static bool add_short(px_py_column *column, mp_size_t size) {
    const size_t at = column->stored++;
    mpz_roinit_n((mpz_ptr)column->values + at, column->words[at], size);
    return append(column, (mpz_ptr)column->values + at);
}

void px_py_column_clear(px_py_column *column) {
    for (size_t i = 0; i < column->stored; i++) {
        if (column->kind == POINT) {
            parexp_point_clear((parexp_point *)column->values + i);
        } else if (mpz_limbs_read((mpz_ptr)column->values + i) != column->words[i]) {
            mpz_clear((mpz_ptr)column->values + i);
        }
    }
    if (column->list != &column->only_pointer) {
        PyMem_Free(column->list);
    }
}

void px_py_inputs_clear(px_py_inputs *inputs) {
    while (inputs->count > 0) {
        px_py_column_clear(&inputs->columns[--inputs->count]);
    }
}

/* The next operand's column with room for `count` values, or NULL. */
static px_py_column *add_column(px_py_inputs *inputs, Py_ssize_t count) {
    px_py_column *column = &inputs->columns[inputs->count];
    const px_py_kind kind = inputs->operation->operands[inputs->count++];
    return px_py_column_init(column, kind, (size_t)count) ? column : NULL;
}

/* Says where a value of a list is, and returns the index of its request, or of a lone sum's term.
 */
static size_t locate(char *place, size_t size, const px_py_inputs *inputs, size_t index) {
    const px_py_column *counts = inputs->columns;
    size_t request = 0;
    if (counts->kind != COUNT) {
        const bool of_terms = inputs->operation->traits & OF_TERMS;
        snprintf(place, size, "%s %zu: ", of_terms ? "term" : "request", index);
        return index;
    }
    for (; request + 1 < counts->count && index >= mpz_get_ui(PX_PY_AT(*counts, request));
         request++) {
        index -= mpz_get_ui(PX_PY_AT(*counts, request));
    }
    snprintf(place, size, "request %zu: term %zu: ", request, index);
    return request;
}

/* A wrong value's message gives its position among the inputs, unless those are NULL. */
static bool add_value(px_py_column *column, PyObject *object, const px_py_inputs *inputs) {
    void *curve = NULL;
    if (column->kind == CURVE) {
        return px_py_to_curve(object, (void *)&curve) && append(column, curve);
    }
    if (column->kind == TEXT) {
        return append(column, PyBytes_AsString(object));
    }
    uint64_t *words = column->words[column->stored];
    if (column->kind < POINT && px_py_is_word(words, object)) {
        return add_short(column, 1);
    }
    if (column->kind < POINT && px_py_is_short(words, object)) {
        return add_short(column, PX_PY_SHORT_WORDS);
    }
    void *value = px_py_column_grow(column);
    const bool is_point = column->kind == POINT;
    const bool ok = is_point ? px_py_to_point(value, object) : px_py_to_mpz(value, object);
    if (ok || !PyErr_ExceptionMatches(PyExc_TypeError)) {
        return ok;
    }
    PyErr_Clear();
    char place[64] = "";
    if (inputs) {
        locate(place, sizeof place, inputs, column->count - 1);
    }
    PX_PY_OWNED PyObject *type = PyObject_GetAttrString((PyObject *)Py_TYPE(object), "__name__");
    if (type) {
        PyErr_Format(px_py_input_error,
                     is_point ? "%sa %s must be two integers, (x, y)"
                              : "%sthe %s must be an integer, not %S; convert it with int()",
                     place, names[column->kind], type);
    }
    return false;
}

bool px_py_inputs_init(px_py_inputs *inputs, PyObject *name, PyObject *const *values,
                       Py_ssize_t count) {
    inputs->count = 0;
    inputs->operation = px_py_find_operation(name);
    bool ok = inputs->operation;
    for (Py_ssize_t i = 0; ok && i < PX_PY_MAX_OPERANDS && inputs->operation->operands[i]; i++) {
        px_py_column *column = add_column(inputs, 1);
        ok = column && (i >= count || add_value(column, values[i], NULL));
    }
    return ok;
}

/* A new reference to one operand's value in a row. */
static PyObject *member_of(const px_py_operation *o, int operand, PyObject *row, Py_ssize_t index) {
    if (PyTuple_CheckExact(row) && Py_SIZE(row) == PX_PY_ROW_WIDTH) { /* the usual row, quickly */
        return Py_NewRef(PyTuple_GetItem(row, operand));
    }
    return PySequence_Size(row) == PX_PY_ROW_WIDTH
               ? PySequence_GetItem(row, operand)
               : PyErr_Format(px_py_input_error, "request %zd: expected (%s, %s, %s)", index,
                              names[o->operands[0]], names[o->operands[1]], names[o->operands[2]]);
}

static bool read_words(px_py_inputs *inputs, PyObject *source) {
    const Py_ssize_t count = PyObject_Length(source);
    parexp_words words;
    px_py_column *column =
        count >= 0 && px_py_to_words(source, &words) ? add_column(inputs, count) : NULL;
    for (Py_ssize_t i = 0; column && i < count; i++) {
        const uint64_t word = ((const uint64_t *)words.values)[i * words.step];
        const bool negative = words.is_signed && word >> 63;
        *column->words[i] = negative ? -word : word;
        add_short(column, negative ? -1 : 1);
    }
    return column;
}

/* Adds a column from a tuple of values or rows, or an empty one for NULL. A value that is the same
 * object as the one before it, as a shared modulus usually is, is not converted again. */
static bool read_column(px_py_inputs *inputs, PyObject *source, bool of_rows) {
    const px_py_operation *o = inputs->operation;
    const int operand = inputs->count;
    const Py_ssize_t count = source ? PyTuple_Size(source) : 0;
    px_py_column *column = count >= 0 ? add_column(inputs, count) : NULL;
    bool ok = column;
    PX_PY_OWNED PyObject *previous = NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        PyObject *item = PyTuple_GetItem(source, i);
        PyObject *object = of_rows ? member_of(o, operand, item, i) : Py_NewRef(item);
        ok = object && (object == previous ? append(column, PX_PY_AT(*column, i - 1)) != NULL
                                           : add_value(column, object, count > 1 ? inputs : NULL));
        Py_XDECREF(previous);
        previous = object;
        ok = (ok || px_py_blame((Py_ssize_t)locate(NULL, 0, inputs, (size_t)i))) &&
             (i % 64 != 63 || PyErr_CheckSignals() == 0);
    }
    return ok;
}

int px_py_to_inputs(PyObject *object, void *inputs) {
    return (*(px_py_inputs **)inputs = PyCapsule_GetPointer(object, capsule_name)) != NULL;
}

static void destroy_inputs(PyObject *capsule) {
    px_py_inputs *inputs = PyCapsule_GetPointer(capsule, capsule_name);
    px_py_inputs_clear(inputs);
    Py_DECREF(inputs->sources);
    PyMem_Free(inputs);
}

static PyObject *make_inputs(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *name = NULL;
    PyObject *sources[PX_PY_MAX_OPERANDS] = {NULL};
    if (!PyArg_ParseTuple(arguments, "U|OOOO", &name, &sources[0], &sources[1], &sources[2],
                          &sources[3])) {
        return NULL;
    }
    px_py_inputs *inputs = PyMem_Calloc(1, sizeof *inputs);
    PyObject *capsule = inputs ? PyCapsule_New(inputs, capsule_name, destroy_inputs) : NULL;
    if (!capsule) {
        PyMem_Free(inputs);
        return PyErr_NoMemory();
    }
    inputs->sources = Py_NewRef(arguments);
    const px_py_operation *o = inputs->operation = px_py_find_operation(name);
    bool ok = o;
    const int row_width = ok && o->traits & IN_ROWS && !sources[2] ? PX_PY_ROW_WIDTH : 0;
    for (int i = 0, next = 0; ok && i < PX_PY_MAX_OPERANDS && o->operands[i]; i++) {
        PyObject *source = sources[next];
        ok = source && !PyTuple_Check(source) ? read_words(inputs, source)
                                              : read_column(inputs, source, i < row_width);
        next += i + 1 >= row_width;
    }
    if (!ok) {
        Py_CLEAR(capsule);
    }
    return capsule;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint64_t mix_number(uint64_t hash, mpz_srcptr number) {
    const size_t size = mpz_size(number);
    const mp_limb_t *limbs = mpz_limbs_read(number);
    hash = mix(hash, 4 * size + 2 + (mpz_sgn(number) < 0));
    for (size_t i = 0; i < size; i++) {
        hash = mix(hash, limbs[i]);
    }
    return hash;
}

static uint64_t mix_value(uint64_t hash, px_py_kind kind, const void *value) {
    if (kind < POINT) {
        return mix_number(hash, value);
    }
    if (kind == POINT) {
        const parexp_point *point = value;
        return mix(mix_number(mix_number(hash, point->x), point->y), point->infinity);
    }
    parexp_curve_info c;
    parexp_curve_describe(&c, value);
    return mix(mix_number(mix_number(mix_number(hash, c.modulus), c.a), c.b), c.binary);
}

static PyObject *checksum(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const px_py_inputs *inputs = NULL;
    if (!px_py_to_inputs(capsule, (void *)&inputs)) {
        return NULL;
    }
    uint64_t hash = 1;
    for (const px_py_column *c = inputs->columns; c < inputs->columns + inputs->count; c++) {
        hash = mix(hash, c->count);
        for (size_t i = 0; i < c->count; i++) {
            hash = mix_value(hash, c->kind, PX_PY_AT(*c, i));
        }
    }
    return PyLong_FromUnsignedLongLong(hash);
}

PyMethodDef px_py_input_functions[] = {
    {"inputs", make_inputs, METH_VARARGS,
     "inputs(operation, *sources): from a tuple or a Words for each operand. If the operation "
     "takes rows, a tuple of those may stand for their operands. Those that are left out are "
     "empty."},
    {"checksum", checksum, METH_O,
     "checksum(inputs): an int by which ranks notice that they were given different inputs"},
    {0},
};
