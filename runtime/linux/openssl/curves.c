// Keys on elliptic curves, to and from their numbers.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>

// ECCurve.ECCurveType. .NET takes Montgomery to mean OpenSSL's way of multiplying, not the shape of the curve.
enum { CURVE_PRIME = 1, CURVE_MONTGOMERY = 3, CURVE_BINARY = 4 };
enum { UNKNOWN_CURVE = -1, NO_PRIVATE_KEY = -1 };

SAME_AS(EcKeyDestroy, EC_KEY_free);
SAME_AS(EcKeyUpRef, EC_KEY_up_ref);
SAME_AS(EvpPkeyGetEcKey, EVP_PKEY_get1_EC_KEY);
SAME_AS(EvpPkeySetEcKey, EVP_PKEY_set1_EC_KEY);

EC_KEY *CryptoNative_EcKeyCreateByOid(const char *name) {
    ERR_clear_error();
    return EC_KEY_new_by_curve_name(OBJ_txt2nid(name));
}

int32_t CryptoNative_EcKeyGenerateKey(EC_KEY *key) { return EC_KEY_generate_key(key) && EC_KEY_check_key(key); }

int32_t CryptoNative_EcKeyGetSize(const EC_KEY *key, int32_t *bits) {
    const EC_GROUP *curve = key ? EC_KEY_get0_group(key) : NULL;
    *bits = curve ? EC_GROUP_get_degree(curve) : 0;
    return curve != NULL;
}

int32_t CryptoNative_EcKeyGetCurveName2(const EC_KEY *key, int32_t *id) {
    const EC_GROUP *curve = key ? EC_KEY_get0_group(key) : NULL;
    *id = curve ? EC_GROUP_get_curve_name(curve) : NID_undef;
    return curve != NULL;
}

static void free_numbers(BIGNUM *const *numbers, size_t count) {
    while (count--) BN_clear_free(numbers[count]);
}

#define NUMBER_IN(name) const uint8_t *name, int32_t name##_size
#define READ(name) read_number(name, name##_size)

static bool derive_public_point(EC_KEY *key) {
    const EC_GROUP *curve = EC_KEY_get0_group(key);
    EC_POINT *point = EC_POINT_new(curve);
    bool is_done = point && EC_POINT_mul(curve, point, EC_KEY_get0_private_key(key), NULL, NULL, NULL) &&
                   EC_KEY_set_public_key(key, point);
    EC_POINT_free(point);
    return is_done;
}

// With no numbers at all, the key is left to be generated. Frees a key that fails.
static EC_KEY *with_numbers(EC_KEY *key, NUMBER_IN(x), NUMBER_IN(y), NUMBER_IN(secret)) {
    bool has_point = x && y, has_secret = secret && secret_size;
    if (!key || (!has_point && !has_secret)) return key;
    BIGNUM *numbers[] = {READ(x), READ(y), READ(secret)};
    bool is_sound = (!has_point || EC_KEY_set_public_key_affine_coordinates(key, numbers[0], numbers[1])) &&
                    (!has_secret || (numbers[2] && EC_KEY_set_private_key(key, numbers[2]))) &&
                    (has_point || derive_public_point(key)) && EC_KEY_check_key(key);
    free_numbers(numbers, sizeof numbers / sizeof *numbers);
    if (!is_sound) EC_KEY_free(key);
    return is_sound ? key : NULL;
}

int32_t CryptoNative_EcKeyCreateByKeyParameters(EC_KEY **key, const char *name, NUMBER_IN(x), NUMBER_IN(y),
                                                NUMBER_IN(secret)) {
    if (!(*key = CryptoNative_EcKeyCreateByOid(name))) return UNKNOWN_CURVE;
    *key = with_numbers(*key, x, x_size, y, y_size, secret, secret_size);
    return *key != NULL;
}

// Null for a kind that OpenSSL does not have.
static EC_GROUP *new_curve(int32_t kind) {
    switch (kind) {
    case CURVE_PRIME: return EC_GROUP_new(EC_GFp_simple_method());
    case CURVE_MONTGOMERY: return EC_GROUP_new(EC_GFp_mont_method());
    case CURVE_BINARY: return EC_GROUP_new(EC_GF2m_simple_method());
    default: return NULL;
    }
}

EC_KEY *CryptoNative_EcKeyCreateByExplicitParameters(int32_t kind, NUMBER_IN(x), NUMBER_IN(y), NUMBER_IN(secret),
                                                     NUMBER_IN(field), NUMBER_IN(a), NUMBER_IN(b), NUMBER_IN(base_x),
                                                     NUMBER_IN(base_y), NUMBER_IN(order), NUMBER_IN(cofactor),
                                                     NUMBER_IN(seed)) {
    enum { FIELD, A, B, BASE_X, BASE_Y, ORDER, COFACTOR, COUNT };
    BIGNUM *numbers[COUNT] = {READ(field), READ(a), READ(b), READ(base_x), READ(base_y), READ(order), READ(cofactor)};
    bool is_sound = true;
    for (int i = 0; i < COFACTOR; i++) is_sound &= numbers[i] != NULL;
    ERR_clear_error();
    EC_GROUP *curve = is_sound ? new_curve(kind) : NULL;
    is_sound = curve && EC_GROUP_set_curve(curve, numbers[FIELD], numbers[A], numbers[B], NULL);
    EC_POINT *base = is_sound ? EC_POINT_new(curve) : NULL;
    // A point that is not on the curve is kept all the same, and the check of the whole curve reports it.
    if (base) EC_POINT_set_affine_coordinates(curve, base, numbers[BASE_X], numbers[BASE_Y], NULL);
    EC_KEY *key = EC_KEY_new();
    is_sound = key && base && EC_GROUP_set_generator(curve, base, numbers[ORDER], numbers[COFACTOR]) &&
               EC_GROUP_set_seed(curve, seed, (size_t)seed_size) && EC_GROUP_check(curve, NULL) &&
               EC_KEY_set_group(key, curve);
    EC_POINT_free(base);
    EC_GROUP_free(curve);
    free_numbers(numbers, COUNT);
    if (!is_sound) EC_KEY_free(key);
    return is_sound ? with_numbers(key, x, x_size, y, y_size, secret, secret_size) : NULL;
}

// From here on the class library frees each number, even after a failure. Only an EC_KEY's secret stays the key's.

static bool give_point(const EC_GROUP *curve, const EC_POINT *point, NUMBER_OUT(x), NUMBER_OUT(y)) {
    BIGNUM *found_x = BN_new(), *found_y = BN_new();
    bool is_done = found_x && found_y && point && EC_POINT_get_affine_coordinates(curve, point, found_x, found_y, NULL);
    GIVE_NUMBER(x, found_x);
    GIVE_NUMBER(y, found_y);
    return is_done;
}

#define KEY_OUT NUMBER_OUT(x), NUMBER_OUT(y), NUMBER_OUT(secret)
#define KEY_NUMBERS x, x_size, y, y_size, secret, secret_size
#define CURVE_OUT                                                                                               \
    NUMBER_OUT(field), NUMBER_OUT(a), NUMBER_OUT(b), NUMBER_OUT(base_x), NUMBER_OUT(base_y), NUMBER_OUT(order), \
        NUMBER_OUT(cofactor), NUMBER_OUT(seed)
#define CURVE_NUMBERS                                                                                               \
    field, field_size, a, a_size, b, b_size, base_x, base_x_size, base_y, base_y_size, order, order_size, cofactor, \
        cofactor_size, seed, seed_size

int32_t CryptoNative_GetECKeyParameters(const EC_KEY *key, int32_t wants_secret, KEY_OUT) {
    ERR_clear_error();
    if (!key || !give_point(EC_KEY_get0_group(key), EC_KEY_get0_public_key(key), x, x_size, y, y_size)) return 0;
    GIVE_NUMBER(secret, wants_secret ? EC_KEY_get0_private_key(key) : NULL);
    return wants_secret && !*secret ? NO_PRIVATE_KEY : 1;
}

static bool give_curve(const EC_GROUP *curve, int32_t *kind, CURVE_OUT) {
    *kind = EC_GROUP_get_field_type(curve) == NID_X9_62_prime_field ? CURVE_PRIME : CURVE_BINARY;
    BIGNUM *found[] = {BN_new(), BN_new(), BN_new()};
    bool is_done = found[0] && found[1] && found[2] && EC_GROUP_get_curve(curve, found[0], found[1], found[2], NULL);
    GIVE_NUMBER(field, found[0]);
    GIVE_NUMBER(a, found[1]);
    GIVE_NUMBER(b, found[2]);
    GIVE_NUMBER(order, BN_dup(EC_GROUP_get0_order(curve)));
    GIVE_NUMBER(cofactor, BN_dup(EC_GROUP_get0_cofactor(curve)));
    GIVE_NUMBER(seed, read_number(EC_GROUP_get0_seed(curve), (int32_t)EC_GROUP_get_seed_len(curve)));
    return is_done && *order &&
           give_point(curve, EC_GROUP_get0_generator(curve), base_x, base_x_size, base_y, base_y_size);
}

int32_t CryptoNative_GetECCurveParameters(const EC_KEY *key, int32_t wants_secret, int32_t *kind, KEY_OUT, CURVE_OUT) {
    int32_t result = CryptoNative_GetECKeyParameters(key, wants_secret, KEY_NUMBERS);
    if (result != 1) return result;
    const EC_GROUP *curve = EC_KEY_get0_group(key);
    bool is_done = give_curve(curve, kind, CURVE_NUMBERS);
    if (EC_GROUP_method_of(curve) == EC_GFp_mont_method()) *kind = CURVE_MONTGOMERY;
    return is_done;
}

// The rest is for a key that its provider will not copy into an EC_KEY, such as one in a TPM.

int32_t CryptoNative_EvpPKeyGetEcGroupNid(const EVP_PKEY *key, int32_t *id) {
    char name[100];
    bool is_named = EVP_PKEY_get_base_id(key) == EVP_PKEY_EC && EVP_PKEY_get_group_name(key, name, sizeof name, NULL);
    *id = is_named ? OBJ_txt2nid(name) : NID_undef;
    return is_named;
}

static BIGNUM *number_of(const EVP_PKEY *key, const char *name) {
    BIGNUM *number = NULL;
    return EVP_PKEY_get_bn_param(key, name, &number) ? number : NULL;
}

int32_t CryptoNative_EvpPKeyGetEcKeyParameters(const EVP_PKEY *key, int32_t wants_secret, KEY_OUT) {
    ERR_clear_error();
    GIVE_NUMBER(x, number_of(key, OSSL_PKEY_PARAM_EC_PUB_X));
    GIVE_NUMBER(y, number_of(key, OSSL_PKEY_PARAM_EC_PUB_Y));
    GIVE_NUMBER(secret, wants_secret ? number_of(key, OSSL_PKEY_PARAM_PRIV_KEY) : NULL);
    return !*x || !*y ? 0 : wants_secret && !*secret ? NO_PRIVATE_KEY : 1;
}

int32_t CryptoNative_EvpPKeyGetEcCurveParameters(const EVP_PKEY *key, int32_t wants_secret, int32_t *kind, KEY_OUT,
                                                 CURVE_OUT) {
    int32_t result = CryptoNative_EvpPKeyGetEcKeyParameters(key, wants_secret, KEY_NUMBERS), id;
    if (result != 1) return result;
    EC_GROUP *curve = CryptoNative_EvpPKeyGetEcGroupNid(key, &id) ? EC_GROUP_new_by_curve_name(id) : NULL;
    bool is_done = curve && give_curve(curve, kind, CURVE_NUMBERS);
    EC_GROUP_free(curve);
    return is_done;
}
