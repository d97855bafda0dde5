#include "client/policies.h"

#include "shares/snapshot.h"

struct filling {
    struct catalog *catalog;
    enum kind kind;
    struct error *err;
    bool failed;
};

static bool put_object(unsigned type, void *message, void *context)
{
    struct filling *filling = context;
    if (type == MSG_NOTE) {
        error_format(filling->err, 1, "%s", ((struct note *)message)->text);
        filling->failed = true;
    } else if (type == MSG_OBJECT) {
        filling->failed |= catalog_put_packed(filling->catalog, filling->kind,
                                              &((struct object_request *)message)->data, filling->err) < 0;
    }
    return true;
}

int catalog_fetch(struct session *session, enum kind kind, const char *name, struct catalog *catalog, struct error *err)
{
    struct filling filling = { catalog, kind, err, false };
    struct object_request request = { .kind = kind, .name = (char *)name };
    return session_call(session, MSG_OBJECT_GET, &request, put_object, &filling, err) < 0 || filling.failed ? -EIO : 0;
}

int catalog_load_policies(struct session *session, struct catalog *catalog, struct error *err)
{
    AUTO(freep) char *path = cell_path(&session->cell, SNAPSHOT_FILE);
    struct error asking;
    int rc = 0;
    for (size_t i = 0; i < SNAPSHOT_PART_COUNT && rc == 0; i++)
        rc = catalog_fetch(session, snapshot_parts[i].kind, snapshot_parts[i].only, catalog, &asking);
    if (rc < 0 && (rc = snapshot_read(path, catalog, err)) < 0)
        error_prefix(err, "%s; and ", asking.text);
    return rc;
}
