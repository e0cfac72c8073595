// The short form of an assembly's public key, which its full name has (ECMA-335 II.6.3).
#pragma once

#include "base/cursor.h"

// The last eight bytes of the key's SHA-1, reversed. The first of those is the most significant here.
uint64_t public_key_token(Cursor key);
