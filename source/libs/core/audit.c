#include "core/audit.h"

void audit_note(UNUSED struct core *core, UNUSED const struct identity *who, UNUSED const char *kind,
                UNUSED const char *object, UNUSED const char *action, UNUSED const char *detail)
{
}

int audit_read(UNUSED const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, UNUSED void *core,
               UNUSED struct error *err)
{
    return 0;
}

bool audit_work(UNUSED struct core *core)
{
    return false;
}

void audit_free(UNUSED struct core *core)
{
}
