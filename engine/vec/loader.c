// The module that stands for the builds of a file of formulas. Compile it with -DENGINE_MODULE=name.
//
// It opens the build that the engine chooses, which lies beside it, and hands Python that build's definition. So the
// module is imported, named and pickled as any other, and no code of another instruction set is ever loaded.
#include <Python.h>
#include <dlfcn.h>

#define JOINED(a, b) a##b
#define INIT_OF(name) JOINED(PyInit_, name)
#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

PyMODINIT_FUNC INIT_OF(ENGINE_MODULE)(void) {
    static const char init_name[] = NAME_OF(INIT_OF(ENGINE_MODULE));
    Dl_info own;
    if (!dladdr(init_name, &own)) return PyErr_Format(PyExc_ImportError, "%s cannot find its own file", init_name);
    PyObject* vec = PyImport_ImportModule("engine.vec");
    PyObject* path = vec ? PyObject_CallMethod(vec, "_best_build", "y", own.dli_fname) : NULL;
    Py_XDECREF(vec);
    if (!path) return NULL;
    void* build = dlopen(PyBytes_AsString(path), RTLD_NOW | RTLD_LOCAL);
    void* init = build ? dlsym(build, init_name) : NULL;
    Py_DECREF(path);
    return init ? ((PyObject * (*)(void)) init)() : PyErr_Format(PyExc_ImportError, "%s", dlerror());
}
