/* A dump of a spool: its text, each record in it, and the first scheduling on what was read. */
#include "inner_master.h"

#include "spool/dump.h"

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
    static struct master first, master;
    AUTO(spool_batch_free) struct spool_batch removals = { 0 };
    AUTO(fclosep) FILE *text = fopen(as_file(data, size), "re");
    struct error err;
    if (!first.store)
        inner_master_open(&first);
    struct spool *spool = first.store->spool;
    REQUIRE(text && spool_visit(spool, note_removal, &removals, &err) == 0 &&
            spool_commit(spool, &removals, &err) == 0);
    if (dump_read(text, put_all, spool, &err) < 0)
        return 0;

    master = (struct master){ .cell = first.cell, .loop = first.loop, .settle = first.settle, .store = first.store };
    init_tables(&master);
    if (load(&master, &err) == 0) {
        inner_master_mute(&master);
        sched_tick(master.sched, now_usec());
        jobs_tick(&master);
        advances_tick(&master);
        depend_end_doomed(&master);
        runs_dispatch(&master);
        jobs_flush(&master);
    }
    spool_batch_free(&first.store->open.changes);
    accounting_clear(&first.store->open.accounting);
    sched_free(master.sched);
    catalog_free(&master.catalog);
    return 0;
}
