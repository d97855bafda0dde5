/* A dump of a spool: its text, each record in it, and the first scheduling on what was read. */
#include "inner_master.h"

#include "spool/dump.h"

#define MOST_STEPS 10000

static int note_removal(const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, void *batch,
                        UNUSED struct error *err)
{
    spool_batch_remove(batch, key);
    return 0;
}

static int put_all(const struct spool_batch *batch, void *spool, struct error *err)
{
    return spool_commit(spool, batch, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct master master;
    AUTO(spool_batch_free) struct spool_batch removals = { 0 };
    AUTO(fclosep) FILE *text = fopen(as_file(data, size), "re");
    struct error err;
    if (!master.store)
        inner_master_open(&master);
    struct spool *spool = master.store->spool;
    REQUIRE(text && spool_visit(spool, note_removal, &removals, &err) == 0 &&
            spool_commit(spool, &removals, &err) == 0);
    if (dump_read(text, put_all, spool, &err) < 0)
        return 0;

    core_free(master.core);
    turns_make_core(&master);
    if (load(&master, &err) == 0) {
        unsigned starts;
        inner_master_mute(&master);
        core_tick(master.core, true);
        for (int steps = 0; steps < MOST_STEPS && core_work(master.core); steps++)
            continue;
        core_dispatch(master.core, &starts);
        core_take_records(master.core, &master.store->open.changes);
    }
    EACH (struct reading, reading, &master.store->open.readings)
        free(reading);
    vec_free(&master.store->open.readings);
    spool_batch_free(&master.store->open.changes);
    accounting_clear(&master.store->open.accounting);
    return 0;
}
