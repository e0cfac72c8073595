// The machine's network interfaces, and changes to them.
#include "runtime/linux/network/sockets.h"

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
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
enum { HARDWARE_UNKNOWN = 1, ETHERNET = 6, TOKEN_RING = 9, FDDI = 15, PPP = 23, LOOPBACK = 24, SLIP = 28, ATM = 37 };
enum { WIRELESS = 71, TUNNEL = 131 };

static uint16_t hardware_of(uint16_t native) {
    switch (native) {
    case ARPHRD_ETHER:
    case ARPHRD_EETHER: return ETHERNET;
    case ARPHRD_PRONET: return TOKEN_RING;
    case ARPHRD_FDDI: return FDDI;
    case ARPHRD_PPP: return PPP;
    case ARPHRD_LOOPBACK: return LOOPBACK;
    case ARPHRD_SLIP:
    case ARPHRD_CSLIP:
    case ARPHRD_SLIP6:
    case ARPHRD_CSLIP6: return SLIP;
    case ARPHRD_ATM: return ATM;
    case ARPHRD_IEEE80211:
    case ARPHRD_IEEE80211_PRISM:
    case ARPHRD_IEEE80211_RADIOTAP: return WIRELESS;
    case ARPHRD_TUNNEL:
    case ARPHRD_TUNNEL6: return TUNNEL;
    default: return HARDWARE_UNKNOWN;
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
    // As on .NET, an address with no mask is that of one host.
    if (!entry->ifa_netmask || (family == AF_INET && !address.prefix_length)) address.prefix_length = address.size * 8;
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
        char name[IF_NAMESIZE]; // The device's, where the entry may have that of an alias, such as eth0:1.
        if (!entry->ifa_addr || !if_indextoname(if_nametoindex(entry->ifa_name), name)) continue;
        int family = family_of(entry);
        if (family == AF_PACKET && on_link) on_link(context, name, (LinkAddress[]){link_of(entry)});
        if (family == AF_INET && on_version_4) on_version_4(context, name, (InterfaceAddress[]){address_of(entry)});
        if (family == AF_INET6 && on_version_6)
            on_version_6(context, name, (InterfaceAddress[]){address_of(entry)},
                         &((struct sockaddr_in6 *)entry->ifa_addr)->sin6_scope_id);
    }
    freeifaddrs(all);
    return 0;
}

// The driver knows whether a cable is plugged in, and how fast the link is.
static void ask_driver(int any_socket, struct ifreq *request, Interface *interface) {
    enum { BITS_PER_MEGABIT = 1000000 };
    struct ethtool_value link = {.cmd = ETHTOOL_GLINK};
    struct ethtool_cmd settings = {.cmd = ETHTOOL_GSET};
    request->ifr_data = (char *)&link;
    if (ioctl(any_socket, SIOCETHTOOL, request)) return;
    if (!link.data) interface->state = STATE_DOWN;
    request->ifr_data = (char *)&settings;
    if (ioctl(any_socket, SIOCETHTOOL, request)) return;
    // As on .NET, this scales SPEED_UNKNOWN like any other speed.
    interface->speed = (int64_t)ethtool_cmd_speed(&settings) * BITS_PER_MEGABIT;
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
    int any_socket = entry->ifa_addr ? socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (any_socket < 0) return interface;
    if (ioctl(any_socket, SIOCGIFMTU, &request) == 0) interface.largest_packet = request.ifr_mtu;
    if (link.hardware != HARDWARE_UNKNOWN && link.hardware != TUNNEL && link.hardware != LOOPBACK)
        ask_driver(any_socket, &request, &interface);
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
        bool is_link = type == RTM_NEWLINK && ((const struct ifinfomsg *)NLMSG_DATA(message))->ifi_family == AF_UNSPEC;
        if (type == RTM_NEWADDR || type == RTM_DELADDR)
            on_change(socket, type == RTM_NEWADDR ? ADDRESS_ADDED : ADDRESS_REMOVED);
        else if (is_link || (is_route && ((const struct rtmsg *)NLMSG_DATA(message))->rtm_table == RT_TABLE_MAIN))
            on_change(socket, AVAILABILITY_CHANGED);
    }
    return 0;
}
