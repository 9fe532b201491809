/* The Python extension module _parexp: parexp.h on Python's stable ABI. Only parexp.binding calls
 * it. One call converts an operation's inputs and another uses them, so that ranks can agree on a
 * failure in between.
 *
 * As everywhere in Python's C API, a function that returns NULL or false has set an exception. */
#ifndef PX_EXTENSION_H
#define PX_EXTENSION_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "parexp.h"

/* In the headers of Python 3.12 these take no reference, so a module built with them frees None,
 * True or False on an older Python. Write `return Py_NewRef(Py_None)`. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

/* Marks a local reference, which may be NULL, to be dropped as its scope ends. */
#define PX_PY_OWNED __attribute__((cleanup(px_py_drop)))
static inline void px_py_drop(PyObject *const *reference) {
    Py_XDECREF(*reference);
}

#define PX_PY_WITHOUT_GIL(call)                                                                    \
    Py_BEGIN_ALLOW_THREADS call;                                                                   \
    Py_END_ALLOW_THREADS

/* ---- convert.c ---- */

extern PyObject *px_py_input_error;

/* Looks up the methods and exception classes that the conversions use. */
bool px_py_prepare_conversions(void);
/* From anything with __index__. Raises TypeError for other objects. */
bool px_py_to_mpz(mpz_ptr r, PyObject *object);
/* Whether this is a plain int from 0 to 2^64 - 1. Raises nothing. */
bool px_py_is_word(uint64_t *r, PyObject *object);
/* The same from 2^63 to 2^256 - 1, as most scalars are. */
enum { PX_PY_SHORT_WORDS = 4 };
bool px_py_is_short(uint64_t *r, PyObject *object);
/* For "O&": a parexp_words from the `layout` of a binding.arrays.Words. */
int px_py_to_words(PyObject *object, void *words);
/* The number is not negative; NULL gives None. */
PyObject *px_py_from_mpz(mpz_srcptr number);
/* A point is a tuple (x, y), or None for infinity. Raises TypeError for other objects. */
bool px_py_to_point(parexp_point *r, PyObject *object);
PyObject *px_py_from_point(const parexp_point *point);
/* For "O&": a parexp_method from a tuple of its members. It borrows the tuple's strings. */
int px_py_to_method(PyObject *object, void *method);
/* Gives the pending exception the `index` of the request or term at fault, if it is parexp's own.
 * Returns false. */
bool px_py_blame(Py_ssize_t index);
/* Judges a finished call of the library, during which Python's signal handlers may have raised. */
bool px_py_succeeded(const parexp_error *error);

/* ---- inputs.c ---- */

/* Those before POINT are numbers, which differ only in what a message calls them. A first
 * operand COUNT says how many values of each other list belong to one request after another. */
typedef enum {
    NUMBER = 1,
    BASE,
    EXPONENT,
    MODULUS,
    FACTOR,
    SCALAR,
    COUNT,
    POINT,
    CURVE,
    TEXT /* bytes */
} px_py_kind;

/* The values of one operand. It points into itself, so it must not move. */
typedef struct {
    px_py_kind kind;
    size_t count, stored;
    void *list;   /* an array of pointers, as the library takes; the first is NULL without values */
    void *values; /* the mpz_t or parexp_point that they point to */
    uint64_t (*words)[PX_PY_SHORT_WORDS]; /* for each value that is a short number to point to */
    void *only_pointer;                   /* these three spare a single value the allocation */
    uint64_t only_words[1][PX_PY_SHORT_WORDS];
    parexp_point only_value;
} px_py_column;

/* Makes room for `count` values. Clear the column even after a failure. */
bool px_py_column_init(px_py_column *column, px_py_kind kind, size_t count);
/* Adds a number or a point, which is 0. */
void *px_py_column_grow(px_py_column *column);
void px_py_column_clear(px_py_column *column);
#define PX_PY_AT(column, index) (((void **)(column).list)[index])

enum { PX_PY_MAX_OPERANDS = 4, PX_PY_ROW_WIDTH = 3 };

enum {
    IN_ROWS = 1,  /* its first operands may come as rows, and the rest come as a list each */
    OF_TERMS = 2, /* the lists hold the terms of one result, and not a request each */
    ON_TABLE = 4  /* its handle is a table's, not a context's */
};

typedef struct px_py_call px_py_call;

typedef struct {
    const char *name;
    px_py_kind operands[PX_PY_MAX_OPERANDS];
    /* What `solve` calls, without the GIL. NULL where the operation has a function of its own. */
    void (*solve)(px_py_call *call);
    px_py_kind result;
    unsigned traits;
} px_py_operation;

typedef struct {
    const px_py_operation *operation;
    px_py_column columns[PX_PY_MAX_OPERANDS];
    int count;         /* of initialised columns */
    PyObject *sources; /* keeps the curves and texts alive */
} px_py_inputs;

/* From a single value for each of the first operands. Clear the inputs even after a failure. */
bool px_py_inputs_init(px_py_inputs *inputs, PyObject *name, PyObject *const *values,
                       Py_ssize_t count);
void px_py_inputs_clear(px_py_inputs *inputs);

/* ---- operations.c ---- */

const px_py_operation *px_py_find_operation(PyObject *name);

/* ---- context.c ---- */

/* A parexp_stop_test that runs Python's signal handlers. `interrupts` is a list or NULL. */
bool px_py_is_interrupted(void *interrupts);

/* ---- For "O&": the pointer in a capsule, from the file that makes such capsules ---- */

int px_py_to_context(PyObject *object, void *context);
int px_py_to_curve(PyObject *object, void *curve);
int px_py_to_table(PyObject *object, void *table);
int px_py_to_inputs(PyObject *object, void *inputs);

/* The module's functions, by the file that defines them. */
extern PyMethodDef px_py_context_functions[], px_py_curve_functions[], px_py_input_functions[],
    px_py_operation_functions[], px_py_plan_functions[], px_py_table_functions[];

#endif
