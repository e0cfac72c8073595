// The names and addresses of hosts. These give one of the class library's numbers for the errors of getaddrinfo.
#include "runtime/linux/network/sockets.h"

#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_REQUIRED = 1, NUMERIC_HOST = 2 };

// Interop.Sys.HostEntry
typedef struct HostEntry {
    char *name;
    char **aliases;
    PortableAddress *addresses;
    int32_t count;
} HostEntry;

static int32_t lookup_error(int error) {
    switch (error) {
    case 0: return 0;
    case EAI_AGAIN: return 1;
    case EAI_BADFLAGS: return 2;
    case EAI_FAIL: return 3;
    case EAI_FAMILY: return 4;
    case EAI_NONAME:
    case EAI_NODATA: return 5;
    case EAI_MEMORY: return 8;
    case EAI_SYSTEM: return 9;
    default: return -1;
    }
}

// The class library drops the repeats.
static bool add_address(HostEntry *entry, const struct sockaddr *address) {
    if (address->sa_family != AF_INET && address->sa_family != AF_INET6) return true;
    PortableAddress *all = reallocarray(entry->addresses, (size_t)entry->count + 1, sizeof *all);
    if (!all) return false;
    entry->addresses = all;
    PortableAddress *added = &all[entry->count++];
    *added = (PortableAddress){.is_version_6 = address->sa_family == AF_INET6};
    const struct sockaddr_in6 *six = (const void *)address;
    if (added->is_version_6) {
        memcpy(added->bytes, &six->sin6_addr, sizeof six->sin6_addr);
        added->scope = six->sin6_scope_id;
    } else {
        memcpy(added->bytes, &((const struct sockaddr_in *)address)->sin_addr, sizeof(struct in_addr));
    }
    return true;
}

static bool is_up_with(const struct ifaddrs *interface, int family) {
    return interface->ifa_addr && interface->ifa_addr->sa_family == family && (interface->ifa_flags & IFF_UP);
}

static bool has_outer_address(const struct ifaddrs *all, int family) {
    for (const struct ifaddrs *one = all; one; one = one->ifa_next)
        if (is_up_with(one, family) && !(one->ifa_flags & IFF_LOOPBACK)) return true;
    return false;
}

// The machine's own name stands for the addresses of all its interfaces, and on .NET for those of either family
// whichever was asked for. Loopback counts if its family has no other.
static bool add_own_addresses(HostEntry *entry, const char *name) {
    char own_name[HOST_NAME_MAX + 1];
    struct ifaddrs *all;
    if (gethostname(own_name, sizeof own_name) || strcasecmp(name, own_name) != 0 || getifaddrs(&all)) return true;
    bool has_room = true;
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;
        if (is_up_with(one, family) && !((one->ifa_flags & IFF_LOOPBACK) && has_outer_address(all, family)))
            has_room &= add_address(entry, one->ifa_addr);
    }
    freeifaddrs(all);
    return has_room;
}

void SystemNative_FreeHostEntry(HostEntry *entry) {
    free(entry->name);
    free(entry->addresses);
    *entry = (HostEntry){0};
}

int32_t SystemNative_GetHostEntryForName(const char *name, int32_t family, HostEntry *entry) {
    struct addrinfo wanted = {.ai_flags = AI_CANONNAME, .ai_family = native_family(family)}, *all;
    int error = wanted.ai_family < 0 ? EAI_FAMILY : getaddrinfo(name, NULL, &wanted, &all);
    if (error) return lookup_error(error);
    *entry = (HostEntry){.name = all->ai_canonname ? strdup(all->ai_canonname) : NULL};
    bool has_room = true;
    for (const struct addrinfo *one = all; one; one = one->ai_next) has_room &= add_address(entry, one->ai_addr);
    freeaddrinfo(all);
    if (has_room && add_own_addresses(entry, name)) return 0;
    SystemNative_FreeHostEntry(entry);
    return lookup_error(EAI_MEMORY);
}

int32_t SystemNative_GetNameInfo(const uint8_t *bytes, uint32_t size, uint8_t is_version_6, char *host,
                                 uint32_t host_size, char *service, uint32_t service_size, int32_t flags) {
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    if (size != (is_version_6 ? sizeof six.sin6_addr : sizeof four.sin_addr)) return lookup_error(EAI_FAMILY);
    memcpy(is_version_6 ? (void *)&six.sin6_addr : &four.sin_addr, bytes, size);
    int native = (flags & NAME_REQUIRED ? NI_NAMEREQD : 0) | (flags & NUMERIC_HOST ? NI_NUMERICHOST : 0);
    return lookup_error(getnameinfo(is_version_6 ? (void *)&six : &four, is_version_6 ? sizeof six : sizeof four, host,
                                    host_size, service, service_size, native));
}

// It fails as the C library does.
int32_t SystemNative_GetDomainName(char *name, int32_t size) { return getdomainname(name, (size_t)size); }
