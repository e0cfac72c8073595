// Asks and answers over OCSP whether a certificate has been revoked.
#pragma once

#include "runtime/linux/openssl/conventions.h"

// Keeps with the certificate what its server sent of OCSP. Bytes that are no response are dropped.
INTERNAL void staple_response(X509 *certificate, const uint8_t *bytes, long size);
