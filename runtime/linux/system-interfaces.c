// The machine's network interfaces, and changes to them.
#include "runtime/linux/sockets.h"

#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/tcp.h>
#include <netpacket/packet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { STATE_UP = 1, STATE_DOWN = 2 };
enum { ADDRESS_ADDED, ADDRESS_REMOVED, AVAILABILITY_CHANGED };

// Interop.Sys.IpAddressInfo
typedef struct InterfaceAddress {
    uint32_t index;
    uint8_t bytes[16];
    uint8_t size, prefix_length;
} InterfaceAddress;

// Interop.Sys.LinkLayerAddressInfo
typedef struct LinkAddress {
    uint32_t index;
    uint8_t bytes[8];
    uint8_t size;
    uint16_t hardware;
} LinkAddress;

// Interop.Sys.NetworkInterfaceInfo
typedef struct Interface {
    char name[IF_NAMESIZE];
    int64_t speed; // -1 if it is not known.
    uint32_t index;
    int32_t largest_packet;
    uint16_t hardware;
    uint8_t state, address_size;
    uint8_t address[8];
    uint8_t can_multicast;
} Interface;

uint32_t SystemNative_InterfaceNameToIndex(const char *name) { return if_nametoindex(name + (name[0] == '%')); }

// NetworkInterfaceType
static uint16_t hardware_of(uint16_t native) {
    switch (native) {
    case ARPHRD_ETHER: return 6;
    case ARPHRD_PPP: return 23;
    case ARPHRD_LOOPBACK: return 24;
    case ARPHRD_SLIP: return 28;
    case ARPHRD_IEEE80211: return 71;
    case ARPHRD_TUNNEL:
    case ARPHRD_TUNNEL6: return 131;
    default: return 1;
    }
}

static int family_of(const struct ifaddrs *entry) { return entry->ifa_addr ? entry->ifa_addr->sa_family : AF_PACKET; }

static const uint8_t *bytes_of(const struct sockaddr *address, int family) {
    return family == AF_INET ? (const void *)&((const struct sockaddr_in *)address)->sin_addr
                             : &((const struct sockaddr_in6 *)address)->sin6_addr;
}

static InterfaceAddress address_of(const struct ifaddrs *entry) {
    int family = family_of(entry);
    InterfaceAddress address = {.index = if_nametoindex(entry->ifa_name), .size = family == AF_INET ? 4 : 16};
    memcpy(address.bytes, bytes_of(entry->ifa_addr, family), address.size);
    for (int bit = 0; entry->ifa_netmask && bit < address.size * 8; bit++)
        address.prefix_length += bytes_of(entry->ifa_netmask, family)[bit / 8] >> bit % 8 & 1;
    return address;
}

static LinkAddress link_of(const struct ifaddrs *entry) {
    const struct sockaddr_ll *native = (const void *)entry->ifa_addr;
    LinkAddress link = {.index = if_nametoindex(entry->ifa_name),
                        .hardware = hardware_of(native ? native->sll_hatype : ARPHRD_NONE)};
    if (!native) return link;
    link.size = native->sll_halen < sizeof link.bytes ? native->sll_halen : sizeof link.bytes;
    memcpy(link.bytes, native->sll_addr, link.size);
    return link;
}

int32_t SystemNative_EnumerateInterfaceAddresses(void *context,
                                                 void (*on_version_4)(void *, char *, InterfaceAddress *),
                                                 void (*on_version_6)(void *, char *, InterfaceAddress *, uint32_t *),
                                                 void (*on_link)(void *, char *, LinkAddress *)) {
    struct ifaddrs *all;
    if (getifaddrs(&all)) return -1;
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
        int family = family_of(entry);
        if (family == AF_PACKET && on_link) on_link(context, entry->ifa_name, (LinkAddress[]){link_of(entry)});
        if (family == AF_INET && on_version_4)
            on_version_4(context, entry->ifa_name, (InterfaceAddress[]){address_of(entry)});
        if (family == AF_INET6 && on_version_6)
            on_version_6(context, entry->ifa_name, (InterfaceAddress[]){address_of(entry)},
                         &((struct sockaddr_in6 *)entry->ifa_addr)->sin6_scope_id);
    }
    freeifaddrs(all);
    return 0;
}

static Interface interface_of(const struct ifaddrs *entry) {
    LinkAddress link = link_of(entry);
    bool is_up = (entry->ifa_flags & (IFF_UP | IFF_RUNNING)) == (IFF_UP | IFF_RUNNING);
    Interface interface = {.speed = -1,
                           .index = link.index,
                           .hardware = link.hardware,
                           .state = is_up ? STATE_UP : STATE_DOWN,
                           .address_size = link.size,
                           .can_multicast = (entry->ifa_flags & (IFF_MULTICAST | IFF_ALLMULTI)) != 0};
    memcpy(interface.address, link.bytes, sizeof link.bytes);
    memcpy(interface.name, entry->ifa_name, strnlen(entry->ifa_name, sizeof interface.name - 1));
    struct ifreq request = {0};
    memcpy(request.ifr_name, interface.name, sizeof interface.name);
    int any_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (any_socket < 0) return interface;
    if (ioctl(any_socket, SIOCGIFMTU, &request) == 0) interface.largest_packet = request.ifr_mtu;
    close(any_socket);
    return interface;
}

// The caller frees `interfaces`, which also holds the addresses.
int32_t SystemNative_GetNetworkInterfaces(int32_t *count, Interface **interfaces, int32_t *address_count,
                                          InterfaceAddress **addresses) {
    struct ifaddrs *all;
    if (getifaddrs(&all)) return -1;
    size_t most = 1;
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) most++;
    *count = *address_count = 0;
    *interfaces = calloc(most, sizeof(Interface) + sizeof(InterfaceAddress));
    if (*interfaces) *addresses = (InterfaceAddress *)(*interfaces + most);
    for (const struct ifaddrs *entry = all; entry && *interfaces; entry = entry->ifa_next) {
        int family = family_of(entry);
        if (family == AF_PACKET) (*interfaces)[(*count)++] = interface_of(entry);
        if (family == AF_INET || family == AF_INET6) (*addresses)[(*address_count)++] = address_of(entry);
    }
    freeifaddrs(all);
    return *interfaces ? 0 : -1;
}

// Gives a TcpState.
int32_t SystemNative_MapTcpState(int32_t native) {
    static const uint8_t states[] = {
        [TCP_CLOSE] = 1,       [TCP_LISTEN] = 2,    [TCP_SYN_SENT] = 3,  [TCP_SYN_RECV] = 4,
        [TCP_ESTABLISHED] = 5, [TCP_FIN_WAIT1] = 6, [TCP_FIN_WAIT2] = 7, [TCP_CLOSE_WAIT] = 8,
        [TCP_CLOSING] = 9,     [TCP_LAST_ACK] = 10, [TCP_TIME_WAIT] = 11};
    return (uint32_t)native < sizeof states ? states[native] : 0;
}

// These two give an Interop.Error.

int32_t SystemNative_CreateNetworkChangeListenerSocket(intptr_t *made) {
    struct sockaddr_nl changes = {
        .nl_family = AF_NETLINK, .nl_groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV4_ROUTE | RTMGRP_IPV6_ROUTE};
    *made = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (*made < 0 || bind((int)*made, (struct sockaddr *)&changes, sizeof changes) == 0) return error_of(*made);
    int32_t error = portable_error(errno);
    close((int)*made);
    *made = -1;
    return error;
}

int32_t SystemNative_ReadEvents(intptr_t socket, void (*on_change)(intptr_t socket, int32_t kind)) {
    struct nlmsghdr buffer[512];
    ssize_t size;
    RETRY(size, recv((int)socket, buffer, sizeof buffer, 0));
    if (size <= 0) return portable_error(size ? errno : ECONNABORTED);
    for (const struct nlmsghdr *message = buffer; NLMSG_OK(message, size); message = NLMSG_NEXT(message, size)) {
        int type = message->nlmsg_type;
        bool is_route = type == RTM_NEWROUTE || type == RTM_DELROUTE;
        if (type == RTM_NEWADDR || type == RTM_DELADDR)
            on_change(socket, type == RTM_NEWADDR ? ADDRESS_ADDED : ADDRESS_REMOVED);
        else if (is_route && ((const struct rtmsg *)NLMSG_DATA(message))->rtm_table == RT_TABLE_MAIN)
            on_change(socket, AVAILABILITY_CHANGED);
    }
    return 0;
}
