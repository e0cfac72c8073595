// An OpenSSL engine whose keys are PEM files. Like some real ones, it refuses to work without a way to ask for a PIN.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/engine.h>
#include <openssl/pem.h>

static EVP_PKEY *load_key(ENGINE *engine, const char *path, UI_METHOD *prompt, void *context) {
    (void)engine, (void)context;
    BIO *file = prompt ? BIO_new_file(path, "r") : NULL;
    EVP_PKEY *key = file ? PEM_read_bio_PrivateKey(file, NULL, NULL, NULL) : NULL;
    BIO_free(file);
    return key;
}

static int set_up(ENGINE *engine, const char *name) {
    (void)name;
    return ENGINE_set_id(engine, "files") && ENGINE_set_name(engine, "Keys in files") &&
           ENGINE_set_load_privkey_function(engine, load_key) && ENGINE_set_load_pubkey_function(engine, load_key);
}

IMPLEMENT_DYNAMIC_BIND_FN(set_up)
IMPLEMENT_DYNAMIC_CHECK_FN()
