/* The process's list of libraries, and loading shared objects into it. They are never unloaded.
 *
 * A library is a parexp_contender with a row in px_known_libraries. One that is linked in has a row
 * in `built_in` too. An optional one has an adapter in optional/, and a rule in
 * scripts/make/peers.mk, which pins its version. `make lint-peers` checks the adapters. */
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/libraries/built_in.h"
#include "io/files.h"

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

static const px_library *add(px_library *library) {
    const char *version = library->calls.version ? library->calls.version() : NULL;
    snprintf(library->version, sizeof library->version, "%s", version ? version : "");
    libraries[library_count] = *library;
    return &libraries[library_count++];
}

__attribute__((constructor)) static void list_built_in(void) {
    for (size_t i = 0; i < PX_COUNT(built_in); i++) {
        px_library library = {.calls = *built_in[i]};
        snprintf(library.name, sizeof library.name, "%s", library.calls.name);
        add(&library);
    }
}

const px_library *px_library_at(size_t index) {
    return index < library_count ? &libraries[index] : NULL;
}

const px_library *px_library_find(const char *name) {
    size_t i = 0;
    while (px_library_at(i) && strcmp(libraries[i].name, name) != 0) {
        i++;
    }
    return px_library_at(i);
}

static bool identify_file(px_library *library, const char *path, px_error *error) {
    struct stat status;
    const bool found = realpath(path, library->path) && stat(library->path, &status) == 0;
    if (found && !S_ISREG(status.st_mode)) {
        return px_bad_input(error, "it is not a file; give a shared object");
    }
    PX_FILE in = found ? fopen(library->path, "rb") : NULL;
    return (in && px_sha256_of(&library->hash, in)) ||
           px_bad_input(error, "cannot read it (%s)", strerror(errno));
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
    const char *ending = strrchr(library->path, '.');
    if (library->origin == PX_CONTENDER && ending && strcasecmp(ending, ".py") == 0) {
        return px_python_start(library, error);
    }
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
    library->split = (__typeof__(library->split))dlsym(handle, "parexp_split_run");
    if (library->split) {
        return true;
    }
    library->powmod = (px_powmod_function *)dlsym(handle, "parexp_contender_powmod");
    library->calls = px_gmp_library;
    library->calls.name = NULL;
    library->calls.version = NULL;
    library->calls.supports &= ~(unsigned)PAREXP_MODMUL;
    return library->powmod ||
           px_bad_input(error, "it exports neither parexp_contender_powmod nor "
                               "parexp_contender_entry nor parexp_split_run; define one, not "
                               "static, and in C++ as extern \"C\"");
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
    /* Records tell implementations apart by name alone, also those that this machine lacks. */
    const bool reserved = px_library_bit(library->name) || strcmp(library->name, "parexp") == 0;
    const px_library *same = px_library_find(library->name);
    if (same && name[length] && px_is_split(same) && px_is_split(library) &&
        !same->python != !library->python) { /* a split in both languages: one keeps its ending */
        return read_name(library, name, path, error);
    }
    const bool taken =
        same ? strcmp(same->path, library->path) != 0 : library->origin == PX_CONTENDER && reserved;
    return !taken || px_bad_input(error, "the name %s is taken; rename it", library->name);
}

/* A build is named by its digest, so that the samples of two are never pooled. A copy of one that
 * is loaded already gets a number too: raced against itself, it shows the noise. */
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

/* `name` is NULL to take the file's own. A contender that is loaded again is listed once. */
static const px_library *load(const char *path, const char *name, px_origin origin,
                              px_error *error) {
    size_t like_it = 0;
    for (size_t i = 0; px_library_at(i); i++) {
        like_it += libraries[i].origin == origin;
    }
    px_library library = {.origin = origin};
    const px_library *loaded = NULL;
    px_set_running_contender(origin == PX_CONTENDER ? path : NULL);
    if ((like_it < PX_MAX_CONTENDERS ||
         px_bad_input(error, "at most %d can race at a time", PX_MAX_CONTENDERS)) &&
        read_library(&library, path, name, error)) {
        loaded = px_library_find(library.name) ? px_library_find(library.name) : add(&library);
    } else {
        px_error_prefix(error, "%s %.400s", origin_words[origin], path);
    }
    px_set_running_contender(NULL);
    return loaded;
}

const px_library *px_contender_load(const char *path, px_origin origin, px_error *error) {
    return load(path, NULL, origin, error);
}

/* Loads on this rank the file that rank 0 has loaded. */
static bool load_copy(const px_library *original, const px_world *world, px_error *error) {
    px_error cause = {0};
    const px_library *copy = load(original->path, original->name, original->origin, &cause);
    return (copy && (strcmp(copy->hash.hex, original->hash.hex) == 0 ||
                     px_bad_input(&cause, "%s %.400s differs from rank 0's",
                                  origin_words[original->origin], original->path))) ||
           px_bad_input(error, "rank %d on %s: %.700s; every rank must see the same file there",
                        world->rank, world->place.host, cause.message);
}

bool px_contenders_share(const px_world *world, px_error *error) {
    size_t count = library_count;
    px_world_broadcast(world, &count, sizeof count);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        px_library original = libraries[i];
        px_world_broadcast(world, &original, sizeof original);
        ok = ok && (world->rank == 0 || px_is_library(&original) || px_is_split(&original) ||
                    load_copy(&original, world, error));
    }
    return px_world_agree(world, ok, error);
}

static bool load_folder(const char *folder, const char *below, px_error *error) {
    bool ok = true;
    for (const px_known_library *library = px_known_libraries; library->name; library++) {
        char path[PATH_MAX + 2 * PX_NAME_SIZE];
        snprintf(path, sizeof path, "%s%s/%s.so", folder, below, library->name);
        if (library->best_at && !px_library_find(library->name) && access(path, F_OK) == 0) {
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
