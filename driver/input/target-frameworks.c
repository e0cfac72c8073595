#include "driver/input/target-frameworks.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "frontend/read/framework.h"

enum { DESKTOP = 1000, STANDARD = 2000, CORE_FOR_A_PLATFORM = 3000, CORE = 4000 };

int framework_rank(const char *name) {
    if (strncasecmp(name, "net", 3) != 0) return 0;
    const char *version = name + strcspn(name, "0123456789");
    char *end;
    long major = strtol(version, &end, 10);
    if (*end != '.') return version == name + 3 && major < DESKTOP && !*end ? DESKTOP + (int)major : 0;
    long minor = strtol(end + 1, &end, 10);
    if (major > FRAMEWORK_VERSION || minor < 0 || minor > 9) return 0;
    int family = strncasecmp(name, "netstandard", strlen("netstandard")) == 0 ? STANDARD : CORE;
    return (*end ? CORE_FOR_A_PLATFORM : family) + (int)(major * 10 + minor);
}
