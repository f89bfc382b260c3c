/* Embeds Python. Only its stable ABI is needed, through dlsym, so one binary suits every version. */
#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "shim.h"

#define PYTHON_FUNCTIONS(F)                                        \
  F(void, PyErr_Fetch, void **, void **, void **)                  \
  F(void, PyErr_NormalizeException, void **, void **, void **)     \
  F(void, PyErr_Print, void)                                       \
  F(void, PyEval_RestoreThread, void *)                            \
  F(void *, PyEval_SaveThread, void)                               \
  F(int, PyGILState_Ensure, void)                                  \
  F(void *, PyGILState_GetThisThreadState, void)                   \
  F(void, PyGILState_Release, int)                                 \
  F(void *, PyImport_ImportModule, const char *)                   \
  F(void *, PyLong_AsVoidPtr, void *)                              \
  F(int, PyOS_InterruptOccurred, void)                             \
  F(void *, PyObject_CallMethod, void *, const char *, const char *, ...) \
  F(int, PyObject_IsTrue, void *)                                  \
  F(void *, PyObject_Repr, void *)                                 \
  F(void *, PySys_GetObject, const char *)                         \
  F(const char *, PyUnicode_AsUTF8AndSize, void *, size_t *)       \
  F(void *, PyUnicode_DecodeFSDefault, const char *)               \
  F(wchar_t *, Py_DecodeLocale, const char *, size_t *)            \
  F(void, Py_DecRef, void *)                                       \
  F(void, Py_InitializeEx, int)                                    \
  F(void, Py_SetProgramName, const wchar_t *)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
PYTHON_FUNCTIONS(DECLARE)

static void *boundary;
static bool is_guest; /* in a Python that the program runs */
static atomic_bool abandoned;

static _Thread_local struct {
  bool ready, takes_signals;
  int gil;
  void *state;
} thread;

static bool resolve(void *library) {
#define RESOLVE(result, name, ...)                                  \
  if (!(name = (result(*)(__VA_ARGS__))dlsym(library, #name))) {    \
    fprintf(stderr, "cocl: this Python has no function " #name "\n"); \
    return false;                                                   \
  }
  PYTHON_FUNCTIONS(RESOLVE)
  return true;
}

static bool python_is_running(void) {
  int (*is_initialized)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "Py_IsInitialized");
  return is_initialized && is_initialized();
}

/* Returns with the GIL released. */
static bool initialize(const struct installation *found) {
  void *library = dlopen(found->libpython, RTLD_NOW | RTLD_GLOBAL);
  if (!library) {
    fprintf(stderr,
            "cocl: cannot load the shared library of %s: %s\n"
            "cocl: install it (Debian and Ubuntu call it libpython3.N), or set COCL_PYTHON to a "
            "Python that has one\n",
            found->python, dlerror());
    return false;
  }
  if (!resolve(library)) return false;
  /* As `python -E` does: PYTHONHOME and its kin are meant for the user's own Python. */
  int *ignores_environment = dlsym(library, "Py_IgnoreEnvironmentFlag");
  if (ignores_environment) *ignores_environment = 1;
  /* With this name Python finds its virtual environment, as if it had been run. */
  Py_SetProgramName(Py_DecodeLocale(found->python, NULL));
  Py_InitializeEx(0);
  Py_DecRef(PyObject_CallMethod(PyImport_ImportModule("warnings"), "simplefilter", "s", "ignore"));
  PyEval_SaveThread();
  return true;
}

/* Takes the pending exception, and says in a line what it is. */
static void report_exception(const char *context) {
  if (getenv("COCL_TRACEBACK")) {
    PyErr_Print();
    return;
  }
  void *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  void *text = PyObject_Repr(value);
  fprintf(stderr, "cocl: %s: %s\n", context, text ? PyUnicode_AsUTF8AndSize(text, NULL) : "");
  Py_DecRef(text);
  Py_DecRef(type);
  Py_DecRef(value);
  Py_DecRef(traceback);
}

static bool has_package(const char *name) {
  void *finder = PyImport_ImportModule("importlib.util");
  void *found = finder ? PyObject_CallMethod(finder, "find_spec", "s", name) : NULL;
  if (!found) report_exception(name);
  const bool exists = found && PyObject_IsTrue(found);
  Py_DecRef(found);
  Py_DecRef(finder);
  return exists;
}

/* If a package is missing, has Python look last in those of these folders that are absolute. */
static void fall_back_on(const char *folders) {
  if (!folders || (has_package("cocl") && has_package("numpy") && has_package("pyopencl"))) return;
  char *const list = strdup(folders), *rest = list;
  for (const char *each; (each = strsep(&rest, ":"));)
    if (each[0] == '/')
      Py_DecRef(PyObject_CallMethod(PySys_GetObject("path"), "append", "N",
                                    PyUnicode_DecodeFSDefault(each)));
  free(list);
}

static bool attach(const char *python, void *find_symbol, void (*on_finalize)(void)) {
  char packages[PATH_MAX];
  find_packages(packages);
  int gil = PyGILState_Ensure();
  fall_back_on(packages);
  if (!is_guest) fall_back_on(secure_getenv("PYTHONPATH"));
  boundary = PyImport_ImportModule("cocl.runtime.boundary");
  void *result = boundary ? PyObject_CallMethod(boundary, "attach", "kki", find_symbol,
                                                on_finalize, is_guest)
                          : NULL;
  if (!result) {
    report_exception("the runtime did not load");
    fprintf(stderr, "cocl: install cocl for %s%s\n", python,
            is_guest ? "" : ", or set COCL_PYTHON to a Python that has it");
  }
  if (result) use_shortcuts(PyLong_AsVoidPtr(result));
  Py_DecRef(result);
  PyGILState_Release(gil);
  return result != NULL;
}

static bool embed(void *find_symbol, void (*on_finalize)(void)) {
  static struct installation found;
  /* These two name another Python even under `-E`. */
  const char *const names[] = {"PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__"}, *values[2];
  for (int i = 0; i < 2; i++)
    if ((values[i] = getenv(names[i]))) unsetenv(names[i]);
  const bool runs = locate_python(&found) && initialize(&found);
  for (int i = 0; i < 2; i++)
    if (values[i]) setenv(names[i], values[i], true);
  return runs && attach(found.python, find_symbol, on_finalize);
}

bool start_python(void *find_symbol, void (*on_finalize)(void)) {
  if ((is_guest = python_is_running())) {
    if (!resolve(RTLD_DEFAULT)) return false;
    keep_thread_state();
    UNINTERRUPTED;
    return attach("the Python that is running", find_symbol, on_finalize);
  }

  /* Python takes over the locale, and SIGINT if that has no handler. numpy expects arithmetic not
     to trap. */
  char *locale = strdup(setlocale(LC_ALL, NULL));
  hold_interrupts();
  fenv_t arithmetic;
  fegetenv(&arithmetic);
  fesetenv(FE_DFL_ENV);

  const bool started = embed(find_symbol, on_finalize);

  fesetenv(&arithmetic);
  if (locale) setlocale(LC_ALL, locale);
  free(locale);
  release_interrupts();
  return started;
}

bool shield(void) {
  if (!thread.takes_signals) return false;
  hold_interrupts();
  /* One that came while C code ran is still waiting for the next line of Python. */
  int gil = PyGILState_Ensure();
  if (PyOS_InterruptOccurred()) raise(SIGINT);
  PyGILState_Release(gil);
  return true;
}

void unshield(const bool *is_shielded) {
  if (*is_shielded) release_interrupts();
}

static void release_thread_state(void *unused) {
  (void)unused;
  if (abandoned) return;
  PyEval_RestoreThread(thread.state);
  PyGILState_Release(thread.gil);
}

void keep_thread_state(void) {
  if (thread.ready) return;
  thread.ready = true;
  thread.takes_signals = is_guest && is_main_thread();
  if (PyGILState_GetThisThreadState()) return;
  thread.gil = PyGILState_Ensure();
  thread.state = PyEval_SaveThread();
  __cxa_thread_atexit_impl(release_thread_state, NULL, &__dso_handle);
}

void *call_boundary(const char *function, const char *format, const void *argument) {
  UNINTERRUPTED;
  IN_PYTHON;
  int gil = PyGILState_Ensure();
  void *result = PyObject_CallMethod(boundary, function, format, argument);
  if (!result) report_exception("internal error");
  void *address = result ? PyLong_AsVoidPtr(result) : NULL;
  Py_DecRef(result);
  PyGILState_Release(gil);
  return address;
}

void abandon_python(void) { abandoned = true; }
