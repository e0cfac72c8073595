// The class library keeps a socket's address as Linux's bytes, and reads and writes its fields through these.
#include "runtime/linux/network/sockets.h"

#include <linux/can.h>
#include <stddef.h>
#include <string.h>
#include <sys/un.h>

static const struct {
    int32_t portable;
    int native;
} families[] = {{0, AF_UNSPEC}, {1, AF_UNIX}, {2, AF_INET}, {23, AF_INET6}, {65536, AF_PACKET}, {65537, AF_CAN}};

int native_family(int32_t portable) {
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (families[i].portable == portable) return families[i].native;
    return -1;
}

int32_t portable_family(int native) {
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (families[i].native == native) return families[i].portable;
    return -1;
}

// Whether .NET allows the protocol in this family, and under Linux's own number.
static bool is_plain_protocol(int family, int protocol) {
    switch (family == AF_PACKET ? IPPROTO_IP : protocol) {
    case IPPROTO_IP: return true;
    case IPPROTO_ICMP: return family == AF_INET;
    case IPPROTO_IGMP:
    case IPPROTO_TCP:
    case IPPROTO_UDP:
    case IPPROTO_RAW: return family == AF_INET || family == AF_INET6;
    case IPPROTO_ROUTING:
    case IPPROTO_FRAGMENT:
    case IPPROTO_ICMPV6:
    case IPPROTO_NONE:
    case IPPROTO_DSTOPTS: return family == AF_INET6;
    default: return false;
    }
}

int native_protocol(int family, int32_t portable) {
    if (family == AF_PACKET) return (uint16_t)portable; // An EtherType.
    if (family == AF_CAN && portable == IPPROTO_RAW) return CAN_RAW;
    if (family == AF_INET6 && portable == IPPROTO_ICMP) return IPPROTO_ICMPV6;
    return is_plain_protocol(family, portable) ? portable : -1;
}

int32_t portable_protocol(int family, int native) {
    return family == AF_CAN && native == CAN_RAW ? IPPROTO_RAW : is_plain_protocol(family, native) ? native : -1;
}

int32_t SystemNative_GetSocketAddressSizes(int32_t *version_4, int32_t *version_6, int32_t *local, int32_t *largest) {
    *version_4 = sizeof(struct sockaddr_in);
    *version_6 = sizeof(struct sockaddr_in6);
    *local = sizeof(struct sockaddr_un);
    *largest = sizeof(struct sockaddr_storage);
    return 0;
}

void SystemNative_GetDomainSocketSizes(int32_t *path_offset, int32_t *path_size, int32_t *size) {
    *path_offset = offsetof(struct sockaddr_un, sun_path);
    *size = sizeof(struct sockaddr_un);
    *path_size = *size - *path_offset;
}

// Gives the size.
int32_t SystemNative_GetMaximumAddressSize(void) { return sizeof(struct sockaddr_storage); }

int32_t SystemNative_GetAddressFamily(const struct sockaddr *address, int32_t size, int32_t *family) {
    if (size < (int32_t)sizeof address->sa_family) return portable_error(EFAULT);
    *family = portable_family(address->sa_family);
    return 0;
}

int32_t SystemNative_SetAddressFamily(struct sockaddr *address, int32_t size, int32_t family) {
    if (size < (int32_t)sizeof address->sa_family) return portable_error(EFAULT);
    if (native_family(family) < 0) return portable_error(EAFNOSUPPORT);
    address->sa_family = (sa_family_t)native_family(family);
    return 0;
}

// AF_UNSPEC stands for either version of IP.
static int32_t check_address(const void *address, int32_t size, int wanted) {
    if (size < (int32_t)sizeof(sa_family_t)) return portable_error(EFAULT);
    int family = ((const struct sockaddr *)address)->sa_family;
    if (wanted ? family != wanted : family != AF_INET && family != AF_INET6)
        return portable_error(wanted ? EINVAL : EAFNOSUPPORT);
    size_t needed = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    return (size_t)size < needed ? portable_error(EFAULT) : 0;
}

_Static_assert(offsetof(struct sockaddr_in, sin_port) == offsetof(struct sockaddr_in6, sin6_port), "one place");

int32_t SystemNative_GetPort(const struct sockaddr_in *address, int32_t size, uint16_t *port) {
    int32_t error = check_address(address, size, AF_UNSPEC);
    if (!error) *port = ntohs(address->sin_port);
    return error;
}

int32_t SystemNative_SetPort(struct sockaddr_in *address, int32_t size, uint16_t port) {
    int32_t error = check_address(address, size, AF_UNSPEC);
    if (!error) address->sin_port = htons(port);
    return error;
}

int32_t SystemNative_GetIPv4Address(const struct sockaddr_in *address, int32_t size, uint32_t *host) {
    int32_t error = check_address(address, size, AF_INET);
    if (!error) *host = address->sin_addr.s_addr;
    return error;
}

int32_t SystemNative_SetIPv4Address(struct sockaddr_in *address, int32_t size, uint32_t host) {
    int32_t error = check_address(address, size, AF_INET);
    if (!error) address->sin_addr.s_addr = host;
    return error;
}

int32_t SystemNative_GetIPv6Address(const struct sockaddr_in6 *address, int32_t size, uint8_t *host, int32_t host_size,
                                    uint32_t *scope) {
    int32_t error = check_address(address, size, AF_INET6);
    if (error || host_size < (int32_t)sizeof address->sin6_addr) return error ? error : portable_error(EFAULT);
    memcpy(host, &address->sin6_addr, sizeof address->sin6_addr);
    *scope = address->sin6_scope_id;
    return 0;
}

int32_t SystemNative_SetIPv6Address(struct sockaddr_in6 *address, int32_t size, const uint8_t *host, int32_t host_size,
                                    uint32_t scope) {
    int32_t error = check_address(address, size, AF_INET6);
    if (error || host_size < (int32_t)sizeof address->sin6_addr) return error ? error : portable_error(EFAULT);
    memcpy(&address->sin6_addr, host, sizeof address->sin6_addr);
    address->sin6_flowinfo = 0;
    address->sin6_scope_id = scope;
    return 0;
}
