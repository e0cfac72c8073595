// Keys that OpenSSL's engines and providers hold, such as those in a smart card or a TPM.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/engine.h>
#include <openssl/provider.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <pthread.h>

typedef EVP_PKEY *KeyLoader(ENGINE *, const char *name, UI_METHOD *, void *context);

// Some engines fail unless they are given a way to ask for a PIN, though this one asks nobody.
static EVP_PKEY *load_with_silent_prompt(ENGINE *engine, const char *name, KeyLoader *load) {
    ERR_clear_error();
    UI_METHOD *prompt = UI_create_method("silent");
    EVP_PKEY *key = prompt ? load(engine, name, prompt, NULL) : NULL;
    UI_destroy_method(prompt);
    return key;
}

// A key holds its own reference to the engine.
static EVP_PKEY *load_from_engine(const char *engine_name, const char *name, KeyLoader *load, int32_t *has_engines) {
    *has_engines = true;
    ERR_clear_error();
    ENGINE *engine = ENGINE_by_id(engine_name);
    EVP_PKEY *key = NULL;
    if (engine && ENGINE_init(engine)) {
        key = load(engine, name, NULL, NULL);
        if (!key) key = load_with_silent_prompt(engine, name, load);
        ENGINE_finish(engine);
    }
    ENGINE_free(engine);
    return key;
}

EVP_PKEY *CryptoNative_LoadPrivateKeyFromEngine(const char *engine, const char *name, int32_t *has_engines) {
    return load_from_engine(engine, name, ENGINE_load_private_key, has_engines);
}

EVP_PKEY *CryptoNative_LoadPublicKeyFromEngine(const char *engine, const char *name, int32_t *has_engines) {
    return load_from_engine(engine, name, ENGINE_load_public_key, has_engines);
}

// Each provider has a context to itself. It is never unloaded, so no key has to count references to it.
typedef struct Provider {
    struct Provider *next;
    OSSL_LIB_CTX *context;
    char name[];
} Provider;

static Provider *load_provider(const char *name, Provider *next) {
    size_t name_size = strlen(name) + 1;
    Provider *provider = malloc(sizeof *provider + name_size);
    OSSL_LIB_CTX *context = provider ? OSSL_LIB_CTX_new() : NULL;
    if (!context || !OSSL_PROVIDER_load(context, name)) {
        OSSL_LIB_CTX_free(context);
        free(provider);
        return NULL;
    }
    provider->next = next;
    provider->context = context;
    memcpy(provider->name, name, name_size);
    return provider;
}

static OSSL_LIB_CTX *context_of(const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Provider *loaded;
    pthread_mutex_lock(&lock);
    Provider *provider = loaded;
    while (provider && strcmp(provider->name, name) != 0) provider = provider->next;
    if (!provider && (provider = load_provider(name, loaded))) loaded = provider;
    pthread_mutex_unlock(&lock);
    return provider ? provider->context : NULL;
}

// The first private key, or else the first public one.
static EVP_PKEY *best_key(OSSL_STORE_CTX *store) {
    EVP_PKEY *private_key = NULL, *public_key = NULL;
    while (!private_key && !OSSL_STORE_eof(store)) {
        OSSL_STORE_INFO *item = OSSL_STORE_load(store);
        int type = item ? OSSL_STORE_INFO_get_type(item) : 0;
        if (type == OSSL_STORE_INFO_PKEY) private_key = OSSL_STORE_INFO_get1_PKEY(item);
        if (type == OSSL_STORE_INFO_PUBKEY && !public_key) public_key = OSSL_STORE_INFO_get1_PUBKEY(item);
        OSSL_STORE_INFO_free(item);
    }
    if (private_key) EVP_PKEY_free(public_key);
    return private_key ? private_key : public_key;
}

EVP_PKEY *CryptoNative_LoadKeyFromProvider(const char *name, const char *uri, OSSL_LIB_CTX **provider,
                                           int32_t *has_providers) {
    enum { VERSION_3 = 0x30000000 };
    *provider = NULL;
    *has_providers = OpenSSL_version_num() >= VERSION_3;
    if (!*has_providers) return NULL;
    ERR_clear_error();
    OSSL_LIB_CTX *context = context_of(name);
    OSSL_STORE_CTX *store = context ? OSSL_STORE_open_ex(uri, context, NULL, NULL, NULL, NULL, NULL, NULL) : NULL;
    if (!store) return NULL;
    EVP_PKEY *key = best_key(store);
    OSSL_STORE_close(store);
    if (key)
        *provider = context;
    else
        ERR_raise(ERR_LIB_NONE, EVP_R_NO_KEY_SET);
    return key;
}
