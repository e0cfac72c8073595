// Checks an RSA key as .NET does on import: its numbers must fit together, as in RFC 8017, section 3. Nothing tests
// that the factors are prime, which takes OpenSSL's own check a hundred times as long. The errors are those that .NET
// gives.
#include "runtime/linux/openssl/keys.h"

#include <openssl/rsa.h>

static bool require(bool holds, int library, int reason) {
    if (!holds) ERR_raise(library, reason);
    return holds;
}

static bool is_public_part_sound(const BIGNUM *n, const BIGNUM *e) {
    return require(n && e, ERR_LIB_RSA, RSA_R_VALUE_MISSING) &&
           require(!BN_is_zero(n), ERR_LIB_EVP, EVP_R_DECODE_ERROR) &&
           require(BN_num_bits(n) <= OPENSSL_RSA_MAX_MODULUS_BITS, ERR_LIB_RSA, RSA_R_MODULUS_TOO_LARGE) &&
           require(BN_is_odd(e) && !BN_is_one(e), ERR_LIB_RSA, RSA_R_BAD_E_VALUE);
}

// Whether `number` leaves `expected` when it is divided by one less than the prime.
static bool leaves(const BIGNUM *number, const BIGNUM *prime, const BIGNUM *expected, int reason, BN_CTX *scratch) {
    BIGNUM *divisor = BN_CTX_get(scratch), *rest = BN_CTX_get(scratch);
    return rest && BN_sub(divisor, prime, BN_value_one()) && BN_mod(rest, number, divisor, scratch) &&
           require(!BN_cmp(rest, expected), ERR_LIB_RSA, reason);
}

static bool is_private_part_sound(const RSA *key, BN_CTX *scratch) {
    const BIGNUM *n = RSA_get0_n(key), *d = RSA_get0_d(key), *p = RSA_get0_p(key), *q = RSA_get0_q(key);
    const BIGNUM *dp = RSA_get0_dmp1(key), *dq = RSA_get0_dmq1(key), *inverse = RSA_get0_iqmp(key);
    BIGNUM *result = BN_CTX_get(scratch);
    bool has_factors = result && require(BN_cmp(d, n) < 0, ERR_LIB_EVP, EVP_R_DECODE_ERROR) &&
                       BN_mul(result, p, q, scratch) &&
                       require(!BN_cmp(result, n), ERR_LIB_RSA, RSA_R_N_DOES_NOT_EQUAL_P_Q);
    bool has_exponent = has_factors && BN_mul(result, d, RSA_get0_e(key), scratch) &&
                        leaves(result, p, BN_value_one(), RSA_R_D_E_NOT_CONGRUENT_TO_1, scratch) &&
                        leaves(result, q, BN_value_one(), RSA_R_D_E_NOT_CONGRUENT_TO_1, scratch);
    if (!has_exponent || !dp || !dq || !inverse) return has_exponent;
    return leaves(d, p, dp, RSA_R_DMP1_NOT_CONGRUENT_TO_D, scratch) &&
           leaves(d, q, dq, RSA_R_DMQ1_NOT_CONGRUENT_TO_D, scratch) && BN_mod_inverse(result, q, p, scratch) &&
           require(!BN_cmp(result, inverse), ERR_LIB_RSA, RSA_R_IQMP_NOT_INVERSE_OF_Q);
}

Soundness check_rsa_numbers(const RSA *numbers, bool is_private) {
    if (!is_public_part_sound(RSA_get0_n(numbers), RSA_get0_e(numbers))) return UNSOUND;
    if (!is_private) return SOUND;
    if (RSA_get_multi_prime_extra_count(numbers) || !RSA_get0_d(numbers) || !RSA_get0_p(numbers) ||
        !RSA_get0_q(numbers))
        return NEEDS_FULL_CHECK;
    BN_CTX *scratch = BN_CTX_new(); // Freeing it wipes its numbers.
    if (!scratch) return UNSOUND;
    BN_CTX_start(scratch);
    bool is_sound = is_private_part_sound(numbers, scratch);
    BN_CTX_end(scratch);
    BN_CTX_free(scratch);
    return is_sound ? SOUND : UNSOUND;
}
