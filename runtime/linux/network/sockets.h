// What the files of this folder share. Unless a comment says otherwise, their functions give an Interop.Error.
#pragma once

#include "runtime/linux/system/system-call.h"

#include <netinet/in.h>
#include <stdbool.h>

// Interop.Sys.IPAddress
typedef struct PortableAddress {
    uint8_t bytes[sizeof(struct in6_addr)];
    uint32_t is_version_6;
    uint32_t scope;
} PortableAddress;

// Between System.Net.Sockets.AddressFamily and Linux's numbers. Each gives -1 for one that it does not know.
int native_family(int32_t portable);
int32_t portable_family(int native);

// Likewise for System.Net.Sockets.ProtocolType, whose meaning depends on Linux's family.
int native_protocol(int family, int32_t portable);
int32_t portable_protocol(int family, int native);
