/* The module itself, and what it tells about the build. */
#include "extension.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_parexp",
                                 .m_doc = "parexp.h for parexp.binding", .m_size = -1};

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
