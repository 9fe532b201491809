/* The module itself, and what it tells about the build. */
#include "extension.h"

static PyObject *mpi_running(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    char text[256];
    parexp_mpi_running(text, sizeof text);
    return PyUnicode_FromFormat("%s", text);
}

static PyMethodDef functions[] = {
    {"mpi_running", mpi_running, METH_NOARGS,
     "mpi_running(): how the library's MPI describes itself"},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_parexp",    .m_doc = "parexp.h for parexp.binding",
    .m_size = -1,          .m_methods = functions,
};

__attribute__((visibility("default"))) PyMODINIT_FUNC PyInit__parexp(void);

PyMODINIT_FUNC PyInit__parexp(void) {
    PyObject *module = px_py_prepare_conversions() ? PyModule_Create(&definition) : NULL;
    if (module &&
        (PyModule_AddStringConstant(module, "version", parexp_version()) != 0 ||
         PyModule_AddStringConstant(module, "mpi_built_for", parexp_mpi_built_for()) != 0 ||
         PyModule_AddFunctions(module, px_py_context_functions) != 0 ||
         PyModule_AddFunctions(module, px_py_curve_functions) != 0 ||
         PyModule_AddFunctions(module, px_py_operation_functions) != 0 ||
         PyModule_AddFunctions(module, px_py_input_functions) != 0 ||
         PyModule_AddFunctions(module, px_py_table_functions) != 0 ||
         PyModule_AddFunctions(module, px_py_plan_functions) != 0)) {
        Py_CLEAR(module);
    }
    return module;
}
