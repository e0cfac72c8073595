// The options of sockets. The class library numbers them as Windows does.
#include "runtime/linux/network/sockets.h"

#include <netinet/tcp.h>
#include <string.h>

enum { SOCKET_LEVEL = 0xffff, REUSE_ADDRESS = 4, EXCLUSIVE_ADDRESS_USE = ~REUSE_ADDRESS, LONGEST_LINGER = 0xffff };
enum { MULTICAST_ADD, MULTICAST_DROP, MULTICAST_INTERFACE };

typedef struct Option {
    uint16_t level;
    int16_t portable;
    uint8_t native;
} Option;

// clang-format off
static const Option options[] = {
    {SOCKET_LEVEL, 0x1, SO_DEBUG}, {SOCKET_LEVEL, 0x2, SO_ACCEPTCONN}, {SOCKET_LEVEL, REUSE_ADDRESS, SO_REUSEPORT},
    {SOCKET_LEVEL, EXCLUSIVE_ADDRESS_USE, SO_REUSEPORT}, {SOCKET_LEVEL, 0x8, SO_KEEPALIVE},
    {SOCKET_LEVEL, 0x10, SO_DONTROUTE}, {SOCKET_LEVEL, 0x20, SO_BROADCAST}, {SOCKET_LEVEL, 0x80, SO_LINGER},
    {SOCKET_LEVEL, 0x100, SO_OOBINLINE}, {SOCKET_LEVEL, 0x1001, SO_SNDBUF}, {SOCKET_LEVEL, 0x1002, SO_RCVBUF},
    {SOCKET_LEVEL, 0x1003, SO_SNDLOWAT}, {SOCKET_LEVEL, 0x1004, SO_RCVLOWAT}, {SOCKET_LEVEL, 0x1005, SO_SNDTIMEO},
    {SOCKET_LEVEL, 0x1006, SO_RCVTIMEO}, {SOCKET_LEVEL, 0x1007, SO_ERROR}, {SOCKET_LEVEL, 0x1008, SO_TYPE},

    {SOL_IP, 1, IP_OPTIONS}, {SOL_IP, 2, IP_HDRINCL}, {SOL_IP, 3, IP_TOS}, {SOL_IP, 4, IP_TTL},
    {SOL_IP, 9, IP_MULTICAST_IF}, {SOL_IP, 10, IP_MULTICAST_TTL}, {SOL_IP, 11, IP_MULTICAST_LOOP},
    {SOL_IP, 12, IP_ADD_MEMBERSHIP}, {SOL_IP, 13, IP_DROP_MEMBERSHIP}, {SOL_IP, 14, IP_MTU_DISCOVER},
    {SOL_IP, 15, IP_ADD_SOURCE_MEMBERSHIP}, {SOL_IP, 16, IP_DROP_SOURCE_MEMBERSHIP}, {SOL_IP, 17, IP_BLOCK_SOURCE},
    {SOL_IP, 18, IP_UNBLOCK_SOURCE}, {SOL_IP, 19, IP_PKTINFO},

    {SOL_IPV6, 4, IPV6_UNICAST_HOPS}, {SOL_IPV6, 9, IPV6_MULTICAST_IF}, {SOL_IPV6, 10, IPV6_MULTICAST_HOPS},
    {SOL_IPV6, 11, IPV6_MULTICAST_LOOP}, {SOL_IPV6, 19, IPV6_RECVPKTINFO}, {SOL_IPV6, 21, IPV6_HOPLIMIT},
    {SOL_IPV6, 27, IPV6_V6ONLY},

    {SOL_TCP, 1, TCP_NODELAY}, {SOL_TCP, 3, TCP_KEEPIDLE}, {SOL_TCP, 15, TCP_FASTOPEN}, {SOL_TCP, 16, TCP_KEEPCNT},
    {SOL_TCP, 17, TCP_KEEPINTVL},
};
// clang-format on

// Interop.Sys.IPv6MulticastOption. That for version 4 is laid out as an ip_mreqn.
typedef struct Membership {
    PortableAddress group;
    uint32_t interface_index;
} Membership;

int32_t SystemNative_GetRawSockOpt(intptr_t socket, int32_t level, int32_t name, void *value, socklen_t *size) {
    return error_of(getsockopt((int)socket, level, name, value, size));
}

int32_t SystemNative_SetRawSockOpt(intptr_t socket, int32_t level, int32_t name, const void *value, int32_t size) {
    return error_of(setsockopt((int)socket, level, name, value, (socklen_t)size));
}

static const Option *find_option(int32_t level, int32_t name) {
    for (const Option *option = options; option < options + sizeof options / sizeof *options; option++)
        if (option->level == level && option->portable == name) return option;
    return NULL;
}

static int native_level(const Option *option) { return option->level == SOCKET_LEVEL ? SOL_SOCKET : option->level; }
static bool is_reuse(const Option *option) { return option->level == SOCKET_LEVEL && option->native == SO_REUSEPORT; }
static bool is_fragmenting(const Option *option) {
    return option->level == SOL_IP && option->native == IP_MTU_DISCOVER;
}

int32_t SystemNative_GetSockOpt(intptr_t socket, int32_t level, int32_t name, int *value, socklen_t *size) {
    const Option *option = find_option(level, name);
    if (!option) return portable_error(ENOTSUP);
    if (is_reuse(option) && *size != sizeof *value) return portable_error(EINVAL);
    if (level == SOCKET_LEVEL && option->native == SO_TYPE && *size < sizeof *value) return portable_error(ENOTSUP);
    int32_t error = SystemNative_GetRawSockOpt(socket, native_level(option), option->native, value, size);
    if (!error && is_reuse(option)) *value = (*value != 0) == (name == REUSE_ADDRESS);
    if (!error && is_fragmenting(option) && *size) *(uint8_t *)value = *(uint8_t *)value == IP_PMTUDISC_DO;
    return error;
}

// To share an address on Windows is to share its port too.
static int32_t set_reuse(intptr_t socket, int32_t name, const int *value, int32_t size) {
    if (size != sizeof *value || (name == EXCLUSIVE_ADDRESS_USE && (*value & ~1))) return portable_error(EINVAL);
    int shares = (*value != 0) == (name == REUSE_ADDRESS);
    int32_t error = SystemNative_SetRawSockOpt(socket, SOL_SOCKET, SO_REUSEPORT, &shares, size);
    return error ? error : SystemNative_SetRawSockOpt(socket, SOL_SOCKET, SO_REUSEADDR, &shares, size);
}

// Linux takes an option of IP as an int or as one byte.
static int32_t set_fragmenting(intptr_t socket, const int *value, int32_t size) {
    if (size <= 0) return portable_error(EINVAL);
    bool forbids = size >= (int32_t)sizeof *value ? *value : *(const uint8_t *)value;
    int setting = forbids ? IP_PMTUDISC_DO : IP_PMTUDISC_DONT;
    return SystemNative_SetRawSockOpt(socket, SOL_IP, IP_MTU_DISCOVER, &setting, sizeof setting);
}

int32_t SystemNative_SetSockOpt(intptr_t socket, int32_t level, int32_t name, const int *value, int32_t size) {
    const Option *option = find_option(level, name);
    if (!option) return portable_error(ENOTSUP);
    if (is_reuse(option)) return set_reuse(socket, name, value, size);
    if (is_fragmenting(option)) return set_fragmenting(socket, value, size);
    return SystemNative_SetRawSockOpt(socket, native_level(option), option->native, value, size);
}

// -1 on failure.
static int read_number(intptr_t socket, int name) {
    int value;
    return getsockopt((int)socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

int32_t SystemNative_GetSocketErrorOption(intptr_t socket, int32_t *pending) {
    int error = read_number(socket, SO_ERROR);
    if (error >= 0) *pending = portable_error(error);
    return error_of(error);
}

int32_t SystemNative_GetSocketType(intptr_t socket, int32_t *family, int32_t *type, int32_t *protocol,
                                   int32_t *is_listening) {
    int domain = read_number(socket, SO_DOMAIN), kind = read_number(socket, SO_TYPE);
    *family = portable_family(domain);
    *type = kind <= SOCK_SEQPACKET ? kind : -1;
    *protocol = portable_protocol(domain, read_number(socket, SO_PROTOCOL));
    *is_listening = read_number(socket, SO_ACCEPTCONN) > 0;
    return 0;
}

int32_t SystemNative_GetLingerOption(intptr_t socket, struct linger *linger) {
    return SystemNative_GetRawSockOpt(socket, SOL_SOCKET, SO_LINGER, linger, &(socklen_t){sizeof *linger});
}

int32_t SystemNative_SetLingerOption(intptr_t socket, const struct linger *linger) {
    if (linger->l_onoff && (linger->l_linger < 0 || linger->l_linger > LONGEST_LINGER)) return portable_error(EINVAL);
    return SystemNative_SetRawSockOpt(socket, SOL_SOCKET, SO_LINGER, linger, sizeof *linger);
}

static int32_t set_timeout(intptr_t socket, int name, int32_t milliseconds) {
    struct timeval span = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    return milliseconds < 0 ? portable_error(EINVAL)
                            : SystemNative_SetRawSockOpt(socket, SOL_SOCKET, name, &span, sizeof span);
}

int32_t SystemNative_SetSendTimeout(intptr_t socket, int32_t milliseconds) {
    return set_timeout(socket, SO_SNDTIMEO, milliseconds);
}

int32_t SystemNative_SetReceiveTimeout(intptr_t socket, int32_t milliseconds) {
    return set_timeout(socket, SO_RCVTIMEO, milliseconds);
}

static int multicast_4(int32_t action) {
    return action == MULTICAST_ADD    ? IP_ADD_MEMBERSHIP
           : action == MULTICAST_DROP ? IP_DROP_MEMBERSHIP
                                      : IP_MULTICAST_IF;
}

static int multicast_6(int32_t action) {
    return action == MULTICAST_ADD ? IPV6_JOIN_GROUP : action == MULTICAST_DROP ? IPV6_LEAVE_GROUP : IPV6_MULTICAST_IF;
}

int32_t SystemNative_GetIPv4MulticastOption(intptr_t socket, int32_t action, struct ip_mreqn *request) {
    return SystemNative_GetRawSockOpt(socket, SOL_IP, multicast_4(action), request, &(socklen_t){sizeof *request});
}

int32_t SystemNative_SetIPv4MulticastOption(intptr_t socket, int32_t action, const struct ip_mreqn *request) {
    return SystemNative_SetRawSockOpt(socket, SOL_IP, multicast_4(action), request, sizeof *request);
}

int32_t SystemNative_GetIPv6MulticastOption(intptr_t socket, int32_t action, Membership *membership) {
    struct ipv6_mreq request = {0};
    int32_t error =
        SystemNative_GetRawSockOpt(socket, SOL_IPV6, multicast_6(action), &request, &(socklen_t){sizeof request});
    memcpy(membership->group.bytes, &request.ipv6mr_multiaddr, sizeof request.ipv6mr_multiaddr);
    membership->interface_index = request.ipv6mr_interface;
    return error;
}

int32_t SystemNative_SetIPv6MulticastOption(intptr_t socket, int32_t action, const Membership *membership) {
    struct ipv6_mreq request = {.ipv6mr_interface = membership->interface_index};
    memcpy(&request.ipv6mr_multiaddr, membership->group.bytes, sizeof request.ipv6mr_multiaddr);
    return SystemNative_SetRawSockOpt(socket, SOL_IPV6, multicast_6(action), &request, sizeof request);
}

// The user at the other end of a local socket. It fails as the C library does.
int32_t SystemNative_GetPeerID(intptr_t socket, uint32_t *user_id) {
    struct ucred peer;
    if (getsockopt((int)socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer})) return -1;
    *user_id = peer.uid;
    return 0;
}
