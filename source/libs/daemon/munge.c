#include "daemon/munge.h"

#include <dlfcn.h>
#include <munge.h>

#define CREDENTIAL_SECONDS 300
/* It keeps a credential that was made for another program from counting here. */
#define PURPOSE "sge-guest-1"

struct payload { /* followed by the host's name */
    char purpose[sizeof PURPOSE];
    unsigned char key[TLS_KEY_BYTES];
};

static struct {
    __typeof__(munge_ctx_create) *ctx_create;
    __typeof__(munge_ctx_destroy) *ctx_destroy;
    __typeof__(munge_ctx_set) *ctx_set;
    __typeof__(munge_ctx_strerror) *ctx_strerror;
    __typeof__(munge_encode) *encode;
    __typeof__(munge_decode) *decode;
} munge;

int munge_load(struct error *err)
{
    void *library = dlopen("libmunge.so.2", RTLD_NOW);
#define FIND(name) (munge.name = (__typeof__(munge.name))dlsym(library, "munge_" #name))
    if (library && FIND(ctx_create) && FIND(ctx_destroy) && FIND(ctx_set) && FIND(ctx_strerror) && FIND(encode) &&
        FIND(decode))
        return 0;
    return error_set(err, -ENOENT, "security_mode munge needs MUNGE: %s", dlerror());
}

static munge_ctx_t context_new(void)
{
    munge_ctx_t context = munge.ctx_create();
    if (!context)
        abort(); /* out of memory */
    return context;
}

static int finish(munge_ctx_t context, munge_err_t code, struct error *err)
{
    int rc = code == EMUNGE_SUCCESS ? 0 : error_set(err, -EPERM, "MUNGE: %s", munge.ctx_strerror(context));
    munge.ctx_destroy(context);
    return rc;
}

int munge_seal(const struct munge_claim *claim, uid_t recipient, char **ret, struct error *err)
{
    AUTO(buf_free) struct buf payload = { 0 };
    munge_ctx_t context = context_new();
    buf_append(&payload, PURPOSE, sizeof PURPOSE);
    buf_append(&payload, claim->key, sizeof claim->key);
    buf_puts(&payload, claim->host);
    munge_err_t code = munge.ctx_set(context, MUNGE_OPT_UID_RESTRICTION, recipient);
    if (code == EMUNGE_SUCCESS && (code = munge.ctx_set(context, MUNGE_OPT_TTL, CREDENTIAL_SECONDS)) == EMUNGE_SUCCESS)
        code = munge.encode(ret, context, payload.data, (int)payload.size);
    return finish(context, code, err);
}

int munge_open(const char *credential, struct munge_claim *ret, struct error *err)
{
    AUTO(freep) void *data = NULL;
    munge_ctx_t context = context_new();
    int size = 0;
    if (finish(context, munge.decode(credential, context, &data, &size, &ret->uid, &ret->gid), err) < 0)
        return -EPERM;
    const struct payload *payload = data;
    if ((size_t)size <= sizeof *payload || memcmp(payload->purpose, PURPOSE, sizeof PURPOSE) != 0)
        return error_set(err, -EPERM, "the MUNGE credential was made for something else");
    memcpy(ret->key, payload->key, sizeof ret->key);
    ret->host = xstrndup((const char *)(payload + 1), (size_t)size - sizeof *payload);
    return 0;
}

void munge_claim_clear(struct munge_claim *claim)
{
    free(claim->host);
    explicit_bzero(claim, sizeof *claim);
}
