// Finds and loads ICU. Each release has its own names for files and symbols: libicuuc.so.72 defines ucol_open_72.
#include "runtime/exceptions/traces.h"
#include "runtime/linux/icu/icu.h"
#include "runtime/platform.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uversion.h>
#include <unistd.h>

// The oldest is that of RHEL 8 and Ubuntu 18.04, as on .NET. There are two releases a year.
enum { OLDEST_RELEASE = 60, NEWEST_RELEASE = 120, LAST_MINOR_RELEASE = 5, NAME_SIZE = 128 };

static char chosen_copy[NAME_SIZE];
static pthread_once_t loading = PTHREAD_ONCE_INIT;
static void *library; // libicui18n. A search of it goes on to libicuuc, which it needs.
static char symbol_suffix[NAME_SIZE];

// Takes the setting System.Globalization.AppLocalIcu, before any use of ICU.
void pencil_choose_icu(const UChar *setting) {
    for (size_t i = 0; setting[i] && i < sizeof chosen_copy - 1; i++) chosen_copy[i] = (char)setting[i];
}

// For a program that was built without cultures because its runtimeconfig.json said so.
void pencil_refuse_cultures(void) {
    const char *value = getenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT");
    if (!value || (strcmp(value, "0") != 0 && strcasecmp(value, "false") != 0)) return;
    write_error("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT asks for cultures, but the program was built with "
                "InvariantGlobalization.\n");
    platform_abort();
}

static _Noreturn void stop(const char *problem, const char *detail) {
    write_error(problem);
    write_error(detail);
    write_error(".\nInstall ICU (the package libicu or icu-libs), or do without cultures: build the program with "
                "--invariant, or run it with DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1.\n");
    platform_abort();
}

static void *find_symbol(const char *name) {
    char symbol[2 * NAME_SIZE];
    snprintf(symbol, sizeof symbol, "%s%s", name, symbol_suffix);
    return dlsym(library, symbol);
}

// A symbol ends with some of the numbers of the version, perhaps none, and then with the brand of a custom build.
static bool find_symbol_suffix(const char *version, const char *brand) {
    symbol_suffix[0] = '\0';
    if (find_symbol("u_getVersion")) return true;
    version += strcspn(version, "0123456789");
    for (int length = 0; version[length];) {
        length += 1 + (int)strcspn(version + length + 1, ".");
        snprintf(symbol_suffix, sizeof symbol_suffix, "_%.*s%s%s", length, version, *brand ? "_" : "", brand);
        for (char *dot; (dot = strchr(symbol_suffix, '.'));) *dot = '_';
        if (find_symbol("u_getVersion")) return true;
    }
    return false;
}

static bool open_system_version(const char *version) {
    char file[2 * NAME_SIZE];
    snprintf(file, sizeof file, "libicui18n.so.%.*s", NAME_SIZE, version);
    library = dlopen(file, RTLD_LAZY | RTLD_NODELETE);
    return library && find_symbol_suffix(version, "");
}

// The file is nearly always known by its major version alone. SUSE marks the versions of its own builds.
static bool open_newest_version(void) {
    static const char *const spellings[] = {"%d", "%d.%d", "suse%d", "suse%d.%d"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        for (int major = NEWEST_RELEASE; major >= OLDEST_RELEASE; major--) {
            for (int minor = strchr(spellings[i], '.') ? LAST_MINOR_RELEASE : 1; minor > 0; minor--) {
                char version[NAME_SIZE];
                snprintf(version, sizeof version, spellings[i], major, minor);
                if (open_system_version(version)) return true;
            }
        }
    }
    return false;
}

// Beside the program, or else where the system looks.
static void *open_part_of_copy(const char *part, const char *brand, const char *version) {
    char path[PATH_MAX + 3 * NAME_SIZE] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    char *file = slash ? slash + 1 : path;
    sprintf(file, "libicu%s%s.so%s%s", part, brand, *version ? "." : "", version);
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    if (!handle) handle = dlopen(file, RTLD_LAZY | RTLD_NODELETE);
    if (!handle) stop("The program asks for an app-local ICU, which cannot be loaded: ", dlerror());
    return handle;
}

// The setting is VERSION or BRAND:VERSION. Each part is loaded before the one that needs it, which could not find it.
static void open_copy(char *setting) {
    char *colon = strchr(setting, ':');
    const char *brand = colon ? setting : "", *version = colon ? colon + 1 : setting;
    if (colon) *colon = '\0';
    open_part_of_copy("data", brand, version);
    open_part_of_copy("uc", brand, version);
    library = open_part_of_copy("i18n", brand, version);
    if (!find_symbol_suffix(version, brand)) stop("The app-local libicuuc has no symbols of version ", version);
}

static void load(void) {
    const char *preferred = getenv("DOTNET_ICU_VERSION_OVERRIDE");
    if (*chosen_copy)
        open_copy(chosen_copy);
    else if (!(preferred && open_system_version(preferred)) && !open_newest_version())
        stop("The program needs ICU for its cultures, and cannot load ",
             "libicuuc.so and libicui18n.so of version 60 or later");
}

void *bind_icu_function(void **bound, const char *name) {
    pthread_once(&loading, load);
    void *address = find_symbol(name);
    if (!address) stop("The program needs a function that this libicuuc and libicui18n lack: ", name);
    __atomic_store_n(bound, address, __ATOMIC_RELEASE);
    return address;
}

// A byte for each of the four numbers, the major version highest.
int32_t GlobalizationNative_GetICUVersion(void) {
    UVersionInfo version;
    ICU(u_getVersion)(version);
    return version[0] << 24 | version[1] << 16 | version[2] << 8 | version[3];
}
