#include "core/content.h"

#include "core/output.h"

#include <openssl/evp.h>

static struct blob *blob_new(const void *data, size_t size)
{
    struct blob *blob = xmalloc(sizeof *blob + size);
    *blob = (struct blob){ 1, (uint32_t)size };
    if (size)
        memcpy(blob->data, data, size);
    return blob;
}

void blob_release(struct blob *blob)
{
    if (blob && --blob->references == 0)
        free(blob);
}

static struct spool_key key_of(const void *digest, bool is_script)
{
    struct spool_key key;
    spool_key_init(&key, is_script ? TABLE_SCRIPT : TABLE_CONTENT);
    spool_key_add(&key, digest, DIGEST_BYTES);
    return key;
}

static struct content *look_up(struct core *core, const struct spool_key *key)
{
    for (struct keyset_node *node = NULL; (node = keyset_find(&core->contents, key->bytes + 1, node));) {
        struct content *content = CONTAINER_OF(node, struct content, node);
        if (content->is_script == (key->bytes[0] == TABLE_SCRIPT) &&
            memcmp(content->digest, key->bytes + 1, DIGEST_BYTES) == 0)
            return content;
    }
    return NULL;
}

static struct content *content_new(struct core *core, const struct spool_key *key)
{
    struct content *content = xcalloc(1, sizeof *content);
    memcpy(content->digest, key->bytes + 1, DIGEST_BYTES);
    content->is_script = key->bytes[0] == TABLE_SCRIPT;
    keyset_add(&core->contents, &content->node);
    return content;
}

struct content *content_hold(struct content *content)
{
    if (content)
        content->references++;
    return content;
}

static void cache(struct core *core, struct content *content, const void *data, size_t size)
{
    content->blob = blob_new(data, size);
    if (content->is_script)
        vec_push(&core->cached_scripts, content);
}

static struct spool_key key_for(const void *data, size_t size, bool is_script)
{
    static EVP_MD_CTX *context; /* it remembers the algorithm, which costs more to look up than a request to hash */
    unsigned char digest[DIGEST_BYTES];
    const EVP_MD *algorithm = context ? NULL : EVP_sha256();
    if (!context)
        context = EVP_MD_CTX_new();
    if (!context || !EVP_DigestInit_ex(context, algorithm, NULL) || !EVP_DigestUpdate(context, data, size) ||
        !EVP_DigestFinal_ex(context, digest, NULL))
        abort(); /* out of memory */
    return key_of(digest, is_script);
}

/* This holds from the submission on, so also through a dump and an earlier format, which have no checksums. */
static bool fits_digest(const struct spool_key *key, const void *data, size_t size)
{
    struct spool_key right = key_for(data, size, key->bytes[0] == TABLE_SCRIPT);
    return key->size == right.size && memcmp(key->bytes, right.bytes, right.size) == 0;
}

static struct content *store(struct core *core, const struct spool_key *key, const void *data, size_t size)
{
    struct content *content = look_up(core, key);
    if (!content || content->lost || !content->references)
        spool_batch_put(&core->records, key, data, size);
    if (!content)
        content = content_new(core, key);
    content->lost = false;
    return content_hold(content);
}

struct content *content_store(struct core *core, const void *data, size_t size, bool is_script)
{
    struct spool_key key = key_for(data, size, is_script);
    return store(core, &key, data, size);
}

struct content *content_store_copy(struct core *core, const struct content *content)
{
    struct spool_key key = key_of(content->digest, true);
    return store(core, &key, content->blob->data, content->blob->size);
}

struct content *content_intern(struct core *core, const void *data, size_t size, bool is_script)
{
    struct content *content = content_store(core, data, size, is_script);
    if (!content->blob)
        cache(core, content, data, size);
    return content;
}

struct content *content_find(struct core *core, const struct buf *digest, bool is_script)
{
    if (digest->size != DIGEST_BYTES)
        return NULL;
    struct spool_key key = key_of(digest->data, is_script);
    struct content *content = look_up(core, &key);
    return content_hold(!content && is_script ? content_new(core, &key) : content);
}

bool content_has_script(struct core *core, const struct buf *digest)
{
    struct spool_key key = key_of(digest->data, true);
    const struct content *script = look_up(core, &key);
    return script && script->references;
}

static void content_free(struct keyset_node *node, UNUSED void *context)
{
    struct content *content = CONTAINER_OF(node, struct content, node);
    blob_release(content->blob);
    free(content);
}

static void free_if_unused(struct core *core, struct content *content)
{
    if (content->references || content->loading || (content->is_script && content->blob))
        return;
    keyset_remove(&core->contents, &content->node);
    content_free(&content->node, NULL);
}

/* The record goes in the same commit as its last job, even if it stays cached: a start does not look for stray scripts.
 */
void content_release(struct core *core, struct content *content)
{
    if (!content || --content->references)
        return;
    struct spool_key key = key_of(content->digest, content->is_script);
    record_remove(core, &key);
    content->removed_while_loading = content->loading;
    free_if_unused(core, content);
}

void content_arrived(struct core *core, const struct spool_key *key, const struct buf *data)
{
    struct content *script = look_up(core, key);
    if (data && !fits_digest(key, data->data, data->size)) {
        core_log(core, LOG_LEVEL_ERROR, "a script in the spool is damaged: it does not fit its checksum");
        data = NULL;
    }
    script->lost = !data && !script->blob && !script->removed_while_loading;
    script->loading = script->removed_while_loading = false;
    if (data && !script->blob)
        cache(core, script, data->data, data->size);
    free_if_unused(core, script);
}

bool content_fetch(struct core *core, struct content *script)
{
    if (script->blob || script->lost)
        return true;
    if (!script->loading) {
        struct spool_key key = key_of(script->digest, true);
        script->loading = true;
        core->output.read_script(&key, core->output.context);
    }
    return false;
}

int content_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    if (!fits_digest(key, data, size))
        return error_set(err, -EBADMSG, "a request or an environment is damaged: it does not fit its checksum");
    cache(core, content_new(core, key), data, size);
    return 0;
}

void contents_tick(struct core *core)
{
    EACH (struct content, script, &core->cached_scripts) {
        blob_release(TAKE(script->blob));
        free_if_unused(core, script);
    }
    vec_free(&core->cached_scripts);
}

static void release_if_unused(struct keyset_node *node, void *core)
{
    content_release(core, content_hold(CONTAINER_OF(node, struct content, node)));
}

void contents_sweep(struct core *core)
{
    keyset_each(&core->contents, release_if_unused, core);
}

void contents_free(struct core *core)
{
    keyset_each(&core->contents, content_free, NULL);
    keyset_free(&core->contents);
    vec_free(&core->cached_scripts);
}

struct buf content_digest(const struct content *content)
{
    return content ? (struct buf){ .data = (char *)content->digest, .size = DIGEST_BYTES } : (struct buf){ 0 };
}

int content_unpack(const struct content *spec, const struct content *environment, struct job_spec *ret,
                   struct error *err)
{
    return job_spec_unpack_parts(ret, spec->blob->data, spec->blob->size, environment ? environment->blob->data : NULL,
                                 environment ? environment->blob->size : 0, err);
}

void spec_unpack(const struct content *spec, const struct content *environment, struct job_spec *ret)
{
    struct error err;
    content_unpack(spec, environment, ret, &err); /* they fit their digests, and we read what we write */
}
