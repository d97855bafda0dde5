#include "content.h"

#include <openssl/evp.h>

static struct blob *blob_new(const void *data, size_t size)
{
    struct blob *blob = xmalloc(sizeof *blob + size);
    *blob = (struct blob){ 1, (uint32_t)size };
    if (size)
        memcpy(blob->data, data, size);
    return blob;
}

static void blob_release(struct blob *blob)
{
    if (blob && --blob->references == 0)
        free(blob);
}

/* It also serves in the table of contents. */
static struct spool_key key_of(const void *digest, bool is_script)
{
    struct spool_key key;
    spool_key_init(&key, is_script ? TABLE_SCRIPT : TABLE_CONTENT);
    spool_key_add(&key, digest, DIGEST_BYTES);
    return key;
}

static struct content *look_up(struct master *master, const struct spool_key *key)
{
    return map_get_bytes(&master->contents, key->bytes, key->size);
}

static struct content *content_new(struct master *master, const struct spool_key *key)
{
    struct content *content = xcalloc(1, sizeof *content);
    memcpy(content->digest, key->bytes + 1, DIGEST_BYTES);
    content->is_script = key->bytes[0] == TABLE_SCRIPT;
    map_put_bytes(&master->contents, key->bytes, key->size, content);
    return content;
}

struct content *content_hold(struct content *content)
{
    if (content)
        content->references++;
    return content;
}

static void cache(struct master *master, struct content *content, const void *data, size_t size)
{
    content->blob = blob_new(data, size);
    if (content->is_script)
        vec_push(&master->cached_scripts, content);
}

static struct spool_key key_for(const void *data, size_t size, bool is_script)
{
    static EVP_MD *sha256; /* fetching it costs more than hashing a request */
    unsigned char digest[DIGEST_BYTES];
    if (!sha256)
        sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    if (!sha256 || !EVP_Digest(data, size, digest, NULL, sha256, NULL))
        abort(); /* out of memory */
    return key_of(digest, is_script);
}

/* This holds from the submission on, so also through a dump and an earlier format, which have no checksums. */
static bool fits_digest(const struct spool_key *key, const void *data, size_t size)
{
    struct spool_key right = key_for(data, size, key->bytes[0] == TABLE_SCRIPT);
    return key->size == right.size && memcmp(key->bytes, right.bytes, right.size) == 0;
}

struct content *content_intern(struct master *master, const void *data, size_t size, bool is_script)
{
    struct spool_key key = key_for(data, size, is_script);
    struct content *content = look_up(master, &key);
    if (!content || content->lost || !content->references)
        store_put_bytes(master, &key, data, size);
    if (!content)
        content = content_new(master, &key);
    content->lost = false;
    if (!content->blob)
        cache(master, content, data, size);
    return content_hold(content);
}

struct content *content_find(struct master *master, const struct buf *digest, bool is_script)
{
    if (digest->size != DIGEST_BYTES)
        return NULL;
    struct spool_key key = key_of(digest->data, is_script);
    struct content *content = look_up(master, &key);
    return content_hold(!content && is_script ? content_new(master, &key) : content);
}

static void free_if_unused(struct master *master, struct content *content)
{
    if (content->references || content->loading || (content->is_script && content->blob))
        return;
    struct spool_key key = key_of(content->digest, content->is_script);
    map_remove_bytes(&master->contents, key.bytes, key.size);
    blob_release(content->blob);
    free(content);
}

/* The record goes in the same commit as its last job, even if it stays cached: a start does not look for stray scripts.
 */
void content_release(struct master *master, struct content *content)
{
    if (!content || --content->references)
        return;
    struct spool_key key = key_of(content->digest, content->is_script);
    store_remove(master, &key);
    content->removed_while_loading = content->loading;
    free_if_unused(master, content);
}

static void on_script_read(struct master *master, const struct spool_key *key, struct buf *data)
{
    struct content *script = look_up(master, key);
    if (data && !fits_digest(key, data->data, data->size)) {
        log_error("a script in the spool is damaged: it does not fit its checksum");
        data = NULL;
    }
    script->lost = !data && !script->blob && !script->removed_while_loading;
    script->loading = script->removed_while_loading = false;
    if (data && !script->blob)
        cache(master, script, data->data, data->size);
    free_if_unused(master, script);
}

bool content_fetch(struct master *master, struct content *script)
{
    if (script->blob || script->lost)
        return true;
    if (!script->loading) {
        struct spool_key key = key_of(script->digest, true);
        script->loading = true;
        store_read(master, &key, on_script_read);
    }
    return false;
}

static void on_sent(UNUSED const void *data, UNUSED size_t size, void *blob)
{
    blob_release(blob);
}

void content_send(const struct content *content, struct evbuffer *out)
{
    content->blob->references++;
    if (evbuffer_add_reference(out, content->blob->data, content->blob->size, on_sent, content->blob) < 0)
        abort(); /* out of memory */
}

static int read_content(const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    if (!fits_digest(key, data, size))
        return error_set(err, -EBADMSG, "a request or an environment is damaged: it does not fit its checksum");
    cache(master, content_new(master, key), data, size);
    return 0;
}

int contents_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_CONTENT, read_content, err);
}

void contents_tick(struct master *master)
{
    EACH (struct content, script, &master->cached_scripts) {
        blob_release(TAKE(script->blob));
        free_if_unused(master, script);
    }
    vec_free(&master->cached_scripts);
}

void contents_sweep(struct master *master)
{
    MAP_EACH (struct content, content, &master->contents)
        content_release(master, content_hold(content));
}
