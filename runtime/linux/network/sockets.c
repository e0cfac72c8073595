// Sockets: making and connecting them, and moving data.
#include "runtime/linux/network/sockets.h"

#include <limits.h>
#include <linux/errqueue.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>

// System.Net.Sockets.SocketFlags. Those below the first here have Linux's values.
enum { TRUNCATED = 0x100, CONTROL_TRUNCATED = 0x200, DO_NOT_WAIT = 0x1000, ERROR_QUEUE = 0x2000 };
enum { SHARED_FLAGS = MSG_OOB | MSG_PEEK | MSG_DONTROUTE };

_Static_assert(MSG_OOB == 1 && MSG_PEEK == 2 && MSG_DONTROUTE == 4, "SocketFlags");
_Static_assert(SOCK_STREAM == 1 && SOCK_DGRAM == 2 && SOCK_RAW == 3 && SOCK_SEQPACKET == 5, "SocketType");
_Static_assert(SHUT_RD == 0 && SHUT_WR == 1 && SHUT_RDWR == 2, "SocketShutdown");

// Interop.Sys.MessageHeader
typedef struct Message {
    void *address;
    struct iovec *vectors;
    void *control;
    int32_t address_size, vector_count, control_size, flags;
} Message;

// Interop.Sys.IPPacketInformation
typedef struct PacketInformation {
    PortableAddress destination;
    int32_t interface_index;
} PacketInformation;

int32_t SystemNative_Socket(int32_t family, int32_t type, int32_t protocol, intptr_t *made) {
    *made = -1;
    int domain = native_family(family);
    if (domain < 0) return portable_error(EAFNOSUPPORT);
    if (type < SOCK_STREAM || type > SOCK_SEQPACKET) return portable_error(EPROTOTYPE);
    if (native_protocol(domain, protocol) < 0) return portable_error(EPROTONOSUPPORT);
    *made = socket(domain, type | SOCK_CLOEXEC, native_protocol(domain, protocol));
    return error_of(*made);
}

// A server can listen again at once on the port that it last had, as on Windows.
int32_t SystemNative_Bind(intptr_t socket, int32_t protocol, const struct sockaddr *address, int32_t size) {
    if (protocol == IPPROTO_TCP) setsockopt((int)socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return error_of(bind((int)socket, address, (socklen_t)size));
}

int32_t SystemNative_Listen(intptr_t socket, int32_t backlog) { return error_of(listen((int)socket, backlog)); }

int32_t SystemNative_Accept(intptr_t socket, struct sockaddr *address, socklen_t *size, intptr_t *accepted) {
    RETRY(*accepted, accept4((int)socket, address, size, SOCK_CLOEXEC));
    return error_of(*accepted);
}

int32_t SystemNative_Connect(intptr_t socket, const struct sockaddr *address, int32_t size) {
    int result;
    RETRY(result, connect((int)socket, address, (socklen_t)size));
    return error_of(result);
}

// On Linux, the data goes with the first send, and the socket's own option says whether to open fast.
int32_t SystemNative_Connectx(intptr_t socket, const struct sockaddr *address, int32_t size, const void *data,
                              int32_t data_size, int32_t opens_fast, int32_t *sent) {
    (void)data, (void)data_size;
    *sent = 0;
    if (!getsockopt((int)socket, IPPROTO_TCP, TCP_FASTOPEN, &opens_fast, &(socklen_t){sizeof opens_fast}) && opens_fast)
        setsockopt((int)socket, IPPROTO_TCP, TCP_FASTOPEN_CONNECT, &(int){1}, sizeof(int));
    return SystemNative_Connect(socket, address, size);
}

int32_t SystemNative_Shutdown(intptr_t socket, int32_t how) { return error_of(shutdown((int)socket, how)); }

// It also ends the calls that other threads are blocked in.
int32_t SystemNative_Disconnect(intptr_t socket) {
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    return connect((int)socket, &nowhere, sizeof nowhere) == 0 ? 0 : SystemNative_Shutdown(socket, SHUT_RDWR);
}

int32_t SystemNative_GetSockName(intptr_t socket, struct sockaddr *address, socklen_t *size) {
    return error_of(getsockname((int)socket, address, size));
}

int32_t SystemNative_GetPeerName(intptr_t socket, struct sockaddr *address, socklen_t *size) {
    return error_of(getpeername((int)socket, address, size));
}

int32_t SystemNative_GetBytesAvailable(intptr_t socket, int32_t *count) {
    *count = 0;
    return error_of(ioctl((int)socket, FIONREAD, count));
}

int32_t SystemNative_GetAtOutOfBandMark(intptr_t socket, int32_t *is_at_mark) {
    *is_at_mark = 0;
    return error_of(ioctl((int)socket, SIOCATMARK, is_at_mark));
}

// -1 if one of them means nothing on Linux.
static int native_flags(int32_t flags) {
    if (flags & ~(SHARED_FLAGS | TRUNCATED | CONTROL_TRUNCATED | DO_NOT_WAIT | ERROR_QUEUE)) return -1;
    return (flags & SHARED_FLAGS) | (flags & TRUNCATED ? MSG_TRUNC : 0) | (flags & CONTROL_TRUNCATED ? MSG_CTRUNC : 0) |
           (flags & DO_NOT_WAIT ? MSG_DONTWAIT : 0) | (flags & ERROR_QUEUE ? MSG_ERRQUEUE : 0);
}

// Linux refuses a longer list. A stream may move fewer bytes than it was given, but a datagram may not.
static struct msghdr native_message(intptr_t socket, const Message *message) {
    int type = 0;
    if (message->vector_count > IOV_MAX) getsockopt((int)socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return (struct msghdr){.msg_name = message->address,
                           .msg_namelen = (socklen_t)message->address_size,
                           .msg_iov = message->vectors,
                           .msg_iovlen = type == SOCK_STREAM ? IOV_MAX : (size_t)message->vector_count,
                           .msg_control = message->control,
                           .msg_controllen = (size_t)message->control_size};
}

int32_t SystemNative_SendMessage(intptr_t socket, const Message *message, int32_t flags, int64_t *sent) {
    *sent = 0;
    if (native_flags(flags) < 0) return portable_error(ENOTSUP);
    struct msghdr native = native_message(socket, message);
    ssize_t count;
    RETRY(count, sendmsg((int)socket, &native, native_flags(flags) | MSG_NOSIGNAL));
    if (count > 0) *sent = count;
    return error_of(count);
}

int32_t SystemNative_ReceiveMessage(intptr_t socket, Message *message, int32_t flags, int64_t *received) {
    *received = 0;
    if (native_flags(flags) < 0) return portable_error(ENOTSUP);
    struct msghdr native = native_message(socket, message);
    ssize_t count;
    RETRY(count, recvmsg((int)socket, &native, native_flags(flags)));
    if (native.msg_namelen < (socklen_t)message->address_size) message->address_size = (int32_t)native.msg_namelen;
    message->control_size = (int32_t)native.msg_controllen;
    message->flags = (native.msg_flags & (MSG_OOB | MSG_DONTROUTE)) | (native.msg_flags & MSG_TRUNC ? TRUNCATED : 0) |
                     (native.msg_flags & MSG_CTRUNC ? CONTROL_TRUNCATED : 0);
    if (count > 0) *received = count;
    return error_of(count);
}

// Gives the message the address of the router that has refused a ping, or none.
int32_t SystemNative_ReceiveSocketError(intptr_t socket, Message *message) {
    enum { ROOM = CMSG_SPACE(sizeof(struct sock_extended_err) + sizeof(struct sockaddr_storage)) };
    _Alignas(struct cmsghdr) char control[ROOM];
    struct msghdr native = {.msg_control = control, .msg_controllen = sizeof control};
    size_t capacity = (size_t)message->address_size;
    message->address_size = 0;
    ssize_t count = recvmsg((int)socket, &native, MSG_DONTWAIT | MSG_ERRQUEUE);
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&native); count >= 0 && part; part = CMSG_NXTHDR(&native, part)) {
        const struct sock_extended_err *error = (const void *)CMSG_DATA(part);
        if (part->cmsg_level != SOL_IP || part->cmsg_type != IP_RECVERR || error->ee_origin != SO_EE_ORIGIN_ICMP)
            continue;
        size_t size = part->cmsg_len - CMSG_LEN(sizeof *error);
        message->address_size = (int32_t)(size < capacity ? size : capacity);
        memcpy(message->address, error + 1, (size_t)message->address_size);
    }
    return error_of(count);
}

int32_t SystemNative_Send(intptr_t socket, const void *bytes, int32_t size, int32_t flags, int32_t *sent) {
    *sent = 0;
    if (native_flags(flags) < 0) return portable_error(ENOTSUP);
    ssize_t count;
    RETRY(count, send((int)socket, bytes, (size_t)size, native_flags(flags) | MSG_NOSIGNAL));
    if (count > 0) *sent = (int32_t)count;
    return error_of(count);
}

int32_t SystemNative_Receive(intptr_t socket, void *bytes, int32_t size, int32_t flags, int32_t *received) {
    *received = 0;
    if (native_flags(flags) < 0) return portable_error(ENOTSUP);
    ssize_t count;
    RETRY(count, recv((int)socket, bytes, (size_t)size, native_flags(flags)));
    if (count > 0) *received = (int32_t)count;
    return error_of(count);
}

int32_t SystemNative_SendFile(intptr_t socket, intptr_t file, off_t offset, int64_t size, int64_t *sent) {
    ssize_t count;
    RETRY(count, sendfile((int)socket, (int)file, &offset, (size_t)size));
    *sent = count > 0 ? count : 0;
    return error_of(count);
}

// These three give no Interop.Error: the first and the last say whether they succeeded, and the second gives a size.

int32_t SystemNative_PlatformSupportsDualModeIPv4PacketInfo(void) { return true; }

int32_t SystemNative_GetControlMessageBufferSize(int32_t has_version_4, int32_t has_version_6) {
    return (int32_t)((has_version_4 ? CMSG_SPACE(sizeof(struct in_pktinfo)) : 0) +
                     (has_version_6 ? CMSG_SPACE(sizeof(struct in6_pktinfo)) : 0));
}

int32_t SystemNative_TryGetIPPacketInformation(const Message *message, int32_t is_version_4,
                                               PacketInformation *packet) {
    struct msghdr native = {.msg_control = message->control, .msg_controllen = (size_t)message->control_size};
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&native); part && part->cmsg_len; part = CMSG_NXTHDR(&native, part)) {
        const struct in_pktinfo *four = (const void *)CMSG_DATA(part);
        const struct in6_pktinfo *six = (const void *)CMSG_DATA(part);
        if (is_version_4 && part->cmsg_level == IPPROTO_IP && part->cmsg_type == IP_PKTINFO) {
            *packet = (PacketInformation){.interface_index = four->ipi_ifindex};
            memcpy(packet->destination.bytes, &four->ipi_addr, sizeof four->ipi_addr);
            return true;
        }
        if (!is_version_4 && part->cmsg_level == IPPROTO_IPV6 && part->cmsg_type == IPV6_PKTINFO) {
            *packet =
                (PacketInformation){.destination.is_version_6 = true, .interface_index = (int32_t)six->ipi6_ifindex};
            memcpy(packet->destination.bytes, &six->ipi6_addr, sizeof six->ipi6_addr);
            return true;
        }
    }
    return false;
}
