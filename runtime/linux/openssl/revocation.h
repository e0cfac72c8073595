// Whether a certificate has been revoked.
#pragma once

#include "runtime/linux/openssl/entry-points.h"

// Keeps with the certificate what its server sent of OCSP. Bytes that are no response are dropped.
__attribute__((visibility("hidden"))) void staple_response(X509 *certificate, const uint8_t *bytes, long size);
