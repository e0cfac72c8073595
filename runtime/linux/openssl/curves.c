// Keys on elliptic curves, to and from their numbers.
#include "runtime/linux/openssl/entry-points.h"

#include <openssl/ec.h>

enum { CURVE_PRIME = 1, CURVE_BINARY = 4 }; // ECCurve.ECCurveType
enum { UNKNOWN_CURVE = -1, NO_PRIVATE_KEY = -1 };

SAME_AS(EcKeyDestroy, EC_KEY_free);
SAME_AS(EcKeyUpRef, EC_KEY_up_ref);
SAME_AS(EcKeyGenerateKey, EC_KEY_generate_key);
SAME_AS(EvpPkeyGetEcKey, EVP_PKEY_get1_EC_KEY);
SAME_AS(EvpPkeySetEcKey, EVP_PKEY_set1_EC_KEY);

EC_KEY *CryptoNative_EcKeyCreateByOid(const char *name) { return EC_KEY_new_by_curve_name(OBJ_txt2nid(name)); }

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

int32_t CryptoNative_EvpPKeyGetEcGroupNid(const EVP_PKEY *key, int32_t *id) {
    return CryptoNative_EcKeyGetCurveName2(EVP_PKEY_get0_EC_KEY(key), id);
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

EC_KEY *CryptoNative_EcKeyCreateByExplicitParameters(int32_t kind, NUMBER_IN(x), NUMBER_IN(y), NUMBER_IN(secret),
                                                     NUMBER_IN(field), NUMBER_IN(a), NUMBER_IN(b), NUMBER_IN(base_x),
                                                     NUMBER_IN(base_y), NUMBER_IN(order), NUMBER_IN(cofactor),
                                                     NUMBER_IN(seed)) {
    enum { FIELD, A, B, BASE_X, BASE_Y, ORDER, COFACTOR, COUNT };
    BIGNUM *numbers[COUNT] = {READ(field), READ(a), READ(b), READ(base_x), READ(base_y), READ(order), READ(cofactor)};
    bool is_sound = true;
    for (int i = 0; i < COFACTOR; i++) is_sound &= numbers[i] != NULL;
    __typeof__(EC_GROUP_new_curve_GFp) *new_curve =
        kind == CURVE_BINARY ? EC_GROUP_new_curve_GF2m : EC_GROUP_new_curve_GFp;
    EC_GROUP *curve = is_sound ? new_curve(numbers[FIELD], numbers[A], numbers[B], NULL) : NULL;
    EC_POINT *base = curve ? EC_POINT_new(curve) : NULL;
    EC_KEY *key = EC_KEY_new();
    is_sound = key && base && EC_POINT_set_affine_coordinates(curve, base, numbers[BASE_X], numbers[BASE_Y], NULL) &&
               EC_GROUP_set_generator(curve, base, numbers[ORDER], numbers[COFACTOR]) &&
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
    if (!key || !give_point(EC_KEY_get0_group(key), EC_KEY_get0_public_key(key), x, x_size, y, y_size)) return 0;
    GIVE_NUMBER(secret, wants_secret ? EC_KEY_get0_private_key(key) : NULL);
    return wants_secret && !*secret ? NO_PRIVATE_KEY : 1;
}

int32_t CryptoNative_EvpPKeyGetEcKeyParameters(const EVP_PKEY *key, int32_t wants_secret, KEY_OUT) {
    int32_t result = CryptoNative_GetECKeyParameters(EVP_PKEY_get0_EC_KEY(key), wants_secret, KEY_NUMBERS);
    return result == 1 && wants_secret ? (*secret = BN_dup(*secret)) != NULL : result;
}

static bool give_curve(const EC_KEY *key, int32_t *kind, CURVE_OUT) {
    const EC_GROUP *curve = EC_KEY_get0_group(key);
    *kind = EC_GROUP_get_field_type(curve) == NID_X9_62_prime_field ? CURVE_PRIME : CURVE_BINARY;
    BIGNUM *found[] = {BN_new(), BN_new(), BN_new()};
    bool is_done = found[0] && found[1] && found[2] && EC_GROUP_get_curve(curve, found[0], found[1], found[2], NULL);
    GIVE_NUMBER(field, found[0]);
    GIVE_NUMBER(a, found[1]);
    GIVE_NUMBER(b, found[2]);
    GIVE_NUMBER(order, BN_dup(EC_GROUP_get0_order(curve)));
    GIVE_NUMBER(cofactor, BN_dup(EC_GROUP_get0_cofactor(curve)));
    *seed_size = (int32_t)EC_GROUP_get_seed_len(curve);
    *seed = read_number(EC_GROUP_get0_seed(curve), *seed_size);
    return is_done && *order &&
           give_point(curve, EC_GROUP_get0_generator(curve), base_x, base_x_size, base_y, base_y_size);
}

int32_t CryptoNative_GetECCurveParameters(const EC_KEY *key, int32_t wants_secret, int32_t *kind, KEY_OUT, CURVE_OUT) {
    int32_t result = CryptoNative_GetECKeyParameters(key, wants_secret, KEY_NUMBERS);
    return result == 1 ? give_curve(key, kind, CURVE_NUMBERS) : result;
}

int32_t CryptoNative_EvpPKeyGetEcCurveParameters(const EVP_PKEY *key, int32_t wants_secret, int32_t *kind, KEY_OUT,
                                                 CURVE_OUT) {
    int32_t result = CryptoNative_EvpPKeyGetEcKeyParameters(key, wants_secret, KEY_NUMBERS);
    return result == 1 ? give_curve(EVP_PKEY_get0_EC_KEY(key), kind, CURVE_NUMBERS) : result;
}
