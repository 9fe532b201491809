/* The process's list of libraries, and loading shared objects into it. They are never unloaded.
 *
 * A library is a parexp_contender. One that is linked in has a row in `built_in`. An optional one
 * has an adapter in optional/, a row in px_optional_libraries, and a rule in scripts/make/peers.mk,
 * which pins its version. `make lint-peers` checks the adapters. */
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/libraries/built_in.h"

static const parexp_contender *const built_in[] = {
    &px_gmp_library,
#ifdef PX_HAVE_OPENSSL
    &px_openssl_library,
#endif
#ifdef PX_HAVE_SECP256K1
    &px_secp256k1_library,
#endif
};

/* The size of the table in the first header of this interface version. */
static const size_t LEAST_SIZE = offsetof(parexp_contender, close) + sizeof(void (*)(void *));

static px_library libraries[PX_MAX_LIBRARIES];
static size_t library_count;

static void read_version(px_library *library) {
    const char *version = library->calls.version ? library->calls.version() : NULL;
    snprintf(library->version, sizeof library->version, "%s", version ? version : "");
}

static void list_built_in(void) {
    for (; library_count < PX_COUNT(built_in); library_count++) {
        px_library *library = &libraries[library_count];
        library->calls = *built_in[library_count];
        snprintf(library->name, sizeof library->name, "%s", library->calls.name);
        read_version(library);
    }
}

/* The health check asks from a thread on every core at once. */
static size_t count_libraries(void) {
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    pthread_once(&listed, list_built_in);
    return library_count;
}

const px_library *px_library_at(size_t index) {
    return index < count_libraries() ? &libraries[index] : NULL;
}

const px_library *px_library_find(const char *name) {
    for (size_t i = 0; i < count_libraries(); i++) {
        if (strcmp(libraries[i].name, name) == 0) {
            return &libraries[i];
        }
    }
    return NULL;
}

/* Records tell implementations apart by name alone, also those that this machine lacks. */
const char *px_library_name(size_t index) {
    static const char *const linked[] = {"gmp", "openssl", "libsecp256k1"};
    return index < PX_COUNT(linked) ? linked[index]
                                    : px_optional_libraries[index - PX_COUNT(linked)].name;
}

unsigned px_library_bit(const char *name) {
    for (size_t i = 0; px_library_name(i); i++) {
        if (strcmp(name, px_library_name(i)) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static unsigned chosen_libraries = ~0U;

bool px_library_choose(const char *name, px_error *error) {
    chosen_libraries = (chosen_libraries == ~0U ? 0 : chosen_libraries) | px_library_bit(name);
    char names[256] = "";
    for (size_t i = 0, used = 0; px_library_name(i); i++) {
        used += (size_t)snprintf(names + used, sizeof names - used, "%s, ", px_library_name(i));
    }
    return px_library_bit(name) || strcmp(name, "none") == 0 ||
           px_bad_input(error, "unknown library '%.40s'; write %sor none", name, names);
}

bool px_library_is_chosen(const char *name) {
    return chosen_libraries & px_library_bit(name);
}

static bool identify_file(px_library *library, const char *path, px_error *error) {
    struct stat status;
    const bool found = realpath(path, library->path) && stat(library->path, &status) == 0;
    if (found && !S_ISREG(status.st_mode)) {
        return px_bad_input(error, "it is not a file; give a shared object");
    }
    FILE *in = found ? fopen(library->path, "rb") : NULL;
    const bool ok = (in && px_sha256_of(&library->hash, in)) ||
                    px_bad_input(error, "cannot read it (%s)", strerror(errno));
    if (in) {
        fclose(in);
    }
    return ok;
}

static bool read_table(px_library *library, const parexp_contender *table, px_error *error) {
    if (table->interface_version != PAREXP_CONTENDER_VERSION || table->size < LEAST_SIZE) {
        return px_bad_input(error,
                            "it has version %u of the contender interface, and this engine has "
                            "version %d; begin its table with PAREXP_CONTENDER_HEAD, and build it "
                            "with this engine's parexp_contender.h",
                            table->interface_version, PAREXP_CONTENDER_VERSION);
    }
    memcpy(&library->calls, table, PX_MIN(table->size, sizeof *table));
    return (table->open && table->load && table->run && table->fetch && table->close &&
            table->supports) ||
           px_bad_input(error, "its table must set supports, open, load, run, fetch and close");
}

static bool read_symbols(px_library *library, px_error *error) {
    void *handle = dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
    if (library->origin == PX_BUILD) {
        return handle ? px_build_bind(library, handle, error)
                      : px_bad_input(error, "%s; give a build's libparexp.so", dlerror());
    }
    if (!handle) {
        return px_bad_input(error, "%s; build it with `cc -shared -fPIC FILE.c -lgmp -o FILE.so`",
                            dlerror());
    }
    const parexp_contender *table = dlsym(handle, "parexp_contender_entry");
    if (table) {
        return read_table(library, table, error);
    }
    library->powmod = (px_powmod_function *)dlsym(handle, "parexp_contender_powmod");
    library->calls = px_gmp_library;
    library->calls.name = NULL;
    library->calls.version = NULL;
    library->calls.supports &= ~(unsigned)PAREXP_MODMUL;
    return library->powmod ||
           px_bad_input(error, "it exports neither parexp_contender_powmod nor "
                               "parexp_contender_entry; define one, not static, and in C++ as "
                               "extern \"C\"");
}

static bool read_name(px_library *library, const char *name, const char *path, px_error *error) {
    size_t length = name ? strlen(name) : 0;
    if (length == 0) {
        name = basename(path);
        const char *dot = strrchr(name, '.');
        length = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    }
    bool plain = length < sizeof library->name && name[0] != ' ' && name[length - 1] != ' ';
    for (size_t i = 0; plain && i < length; i++) {
        plain = !iscntrl((unsigned char)name[i]);
    }
    if (!plain) {
        return px_bad_input(error,
                            "its name must be one line of at most %d bytes, with no space at "
                            "either end; rename it",
                            PX_NAME_SIZE - 1);
    }
    memcpy(library->name, name, length);
    const bool reserved = px_library_bit(library->name) || strcmp(library->name, "parexp") == 0;
    const bool taken =
        px_library_find(library->name) || (library->origin == PX_CONTENDER && reserved);
    return !taken || px_bad_input(error, "the name %s is taken; rename it", library->name);
}

/* A build is named by its digest, so that the samples of two are never pooled. A copy of one that
 * is loaded already gets a number too. */
static bool name_build(px_library *library) {
    snprintf(library->name, sizeof library->name, "parexp@%.8s", library->hash.hex);
    for (unsigned char copy = 2; px_library_find(library->name); copy++) {
        snprintf(library->name, sizeof library->name, "parexp@%.8s-%d", library->hash.hex, copy);
    }
    return true;
}

static bool read_library(px_library *library, const char *path, const char *name, px_error *error) {
    if (library->origin == PX_BUILD && strcmp(path, PX_SINGLY) == 0) {
        strcpy(library->path, PX_SINGLY);
        return px_build_bind(library, NULL, error) &&
               read_name(library, "parexp-singly", path, error);
    }
    return identify_file(library, path, error) && read_symbols(library, error) &&
           (library->build ? name_build(library)
                           : read_name(library, name ? name : library->calls.name, path, error));
}

static const char *const origin_words[] = {
    [PX_OPTIONAL] = "library", [PX_CONTENDER] = "contender", [PX_BUILD] = "build"};

/* `name` is NULL to take the file's own. */
static const px_library *load(const char *path, const char *name, px_origin origin,
                              px_error *error) {
    px_library library = {.origin = origin};
    px_set_running_contender(origin == PX_CONTENDER ? path : NULL);
    const bool ok = (count_libraries() < PX_MAX_LIBRARIES ||
                     px_bad_input(error, "too many files are loaded")) &&
                    read_library(&library, path, name, error);
    if (ok) {
        read_version(&library);
        libraries[library_count++] = library;
    } else {
        px_error_prefix(error, "%s %.400s", origin_words[origin], path);
    }
    px_set_running_contender(NULL);
    return ok ? &libraries[library_count - 1] : NULL;
}

const px_library *px_contender_load(const char *path, px_error *error) {
    return load(path, NULL, PX_CONTENDER, error);
}

/* Loads on this rank the file that rank 0 has loaded. */
static bool load_copy(const px_library *original, int rank, const char *host, px_error *error) {
    const px_library *copy = load(original->path, original->name, original->origin, error);
    if (copy && strcmp(copy->hash.hex, original->hash.hex) == 0) {
        return true;
    }
    char cause[sizeof error->message];
    if (copy) {
        snprintf(cause, sizeof cause, "%s %.400s differs from rank 0's",
                 origin_words[original->origin], original->path);
    } else {
        memcpy(cause, error->message, sizeof cause);
    }
    return px_bad_input(error, "rank %d on %s: %.700s; every rank must see the same file there",
                        rank, host, cause);
}

bool px_contenders_load(const px_world *world, px_origin origin, char *const *paths, size_t count,
                        px_error *error) {
    bool ok = true;
    px_world_broadcast(world, &count, sizeof count);
    for (size_t i = 0; ok && i < count; i++) {
        px_library original = {0};
        if (world->rank == 0) {
            const px_library *loaded = load(paths[i], NULL, origin, error);
            original = loaded ? *loaded : original;
            ok = loaded && (!world->simulated || !loaded->calls.collective ||
                            px_bad_input(error,
                                         "contender %s is collective, and the simulator cannot "
                                         "carry its MPI calls; run it under a real MPI",
                                         loaded->name));
        }
        ok = px_world_agree(world, ok, error);
        if (ok) {
            px_world_broadcast(world, &original, sizeof original);
            ok = world->rank == 0 || load_copy(&original, world->rank, world->place.host, error);
            ok = px_world_agree(world, ok, error);
        }
    }
    return ok;
}

static bool load_folder(const char *folder, const char *below, px_error *error) {
    bool ok = true;
    for (const px_optional_library *library = px_optional_libraries; library->name; library++) {
        char path[PATH_MAX + 2 * PX_NAME_SIZE];
        snprintf(path, sizeof path, "%s%s/%s.so", folder, below, library->name);
        if (!px_library_find(library->name) && access(path, F_OK) == 0) {
            ok = load(path, NULL, PX_OPTIONAL, error) && ok;
        }
    }
    return ok;
}

bool px_libraries_load(px_error *error) {
    const char *chosen = getenv("PAREXP_PEERS");
    if (chosen) {
        return !*chosen || load_folder(chosen, "", error);
    }
    char folder[PATH_MAX] = "";
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) <= 0) {
        return true;
    }
    *basename(folder) = '\0';
    const bool ok = load_folder(folder, "peers", error);
    return load_folder(folder, "../lib/parexp/peers", error) && ok;
}
