/* Finds the Python that has the runtime. docs/process.md gives the order of the search. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim.h"

/* Prints nothing on a Python that is too old. The configured folder is wrong for one that was
   moved, and the configured name is an archive's for one that links its library statically. */
static const char QUESTION[] =
    "import os, sys, sysconfig\n"
    "if sys.version_info >= (3, 11):\n"
    "    get = sysconfig.get_config_var\n"
    "    name = 'libpython' + get('LDVERSION') + '.so.1.0'\n"
    "    folders = get('LIBDIR'), os.path.join(sys.base_prefix, sys.platlibdir)\n"
    "    paths = [os.path.join(folder, name) for folder in folders]\n"
    "    library = next(filter(os.path.exists, paths), name)\n"
    "    sys.stdout.buffer.write(os.fsencode(sys.executable + '\\n' + library + '\\n'))\n";

static bool read_line(FILE *file, char line[PATH_MAX]) {
  if (!fgets(line, PATH_MAX, file)) return false;
  line[strcspn(line, "\n")] = '\0';
  return line[0] != '\0';
}

static bool ask(const char *python, struct installation *found) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  char *const command[] = {(char *)python, "-I", "-S", "-c", (char *)QUESTION, NULL};

  /* Neither Ctrl-C nor a program's timer may cut short the child, which inherits this, or the read. */
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pid_t child;
  bool spawned = posix_spawnp(&child, python, &actions, NULL, command, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  FILE *answer = fdopen(ends[0], "r");
  bool answered = answer && read_line(answer, found->python) && read_line(answer, found->libpython);
  if (answer) fclose(answer);
  if (spawned) waitpid(child, NULL, 0);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return answered;
}

/* Removes the last part of `path`, and returns it. */
static const char *pop(char *path) {
  char *slash = strrchr(path, '/');
  if (!slash) return "";
  *slash = '\0';
  return slash + 1;
}

static bool ask_named_in_file(const char *folder, struct installation *found) {
  char path[PATH_MAX + 16], python[PATH_MAX];
  snprintf(path, sizeof path, "%s/python-path", folder);
  FILE *file = fopen(path, "re");
  if (!file) return false;
  bool named = read_line(file, python);
  fclose(file);
  return named && ask(python, found);
}

/* Packages in PREFIX/lib/python3.N/site-packages belong to PREFIX/bin/python3.N, or else to the
   python3.N on PATH. */
static bool ask_owner_of_packages(struct installation *found) {
  char prefix[PATH_MAX], python[2 * PATH_MAX + 8];
  find_packages(prefix);
  pop(prefix);
  const char *name = pop(prefix);
  pop(prefix);
  if (strncmp(name, "python3", strlen("python3")) != 0) return false;
  snprintf(python, sizeof python, "%s/bin/%s", prefix, name);
  return ask(python, found) || ask(name, found);
}

/* Read at load time: the name may be relative, and the program may change its folder. */
static char library_folder[PATH_MAX];

__attribute__((constructor)) static void find_library_folder(void) {
  Dl_info library;
  if (dladdr(library_folder, &library) && realpath(library.dli_fname, library_folder))
    pop(library_folder);
}

void find_packages(char packages[PATH_MAX]) {
  strcpy(packages, library_folder);
  if (strcmp(pop(packages), "lib") || strcmp(pop(packages), "runtime") ||
      strcmp(pop(packages), "cocl"))
    packages[0] = '\0';
}

bool locate_python(struct installation *found) {
  const char *chosen = secure_getenv("COCL_PYTHON");
  if (chosen && *chosen) {
    if (ask(chosen, found)) return true;
    fprintf(stderr, "cocl: COCL_PYTHON=%s is not a Python 3.11 or newer that runs\n", chosen);
    return false;
  }
  if (ask_named_in_file(library_folder, found) || ask_owner_of_packages(found) ||
      ask("python3", found))
    return true;
  fprintf(stderr, "cocl: found no Python 3.11 or newer. Set COCL_PYTHON to one that has cocl\n");
  return false;
}
