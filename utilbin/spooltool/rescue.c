#include "rescue.h"

#include "audit.h"
#include "base/clock.h"
#include "base/text.h"
#include "spool/dump.h"
#include "spool/epoch.h"
#include "spool/progress.h"
#include "spool/salvage.h"

struct rescue {
    struct salvage salvage;
    struct progress progress;
    bool has_progress;
    struct audit audit;
};

static bool is_better(const struct salvage *a, const struct salvage *b)
{
    if (a->committed.commit != b->committed.commit)
        return a->committed.commit > b->committed.commit;
    return salvage_adds_up(a) != salvage_adds_up(b) ? salvage_adds_up(a) : a->found.records > b->found.records;
}

/* A damaged log may add to what the database has, or undo some of it. So both are tried. */
static int read_best(const char *base, const char *scratch, struct rescue *ret, struct error *err)
{
    AUTO(freep) char *directory = NULL;
    AUTO(salvage_free) struct salvage recovered = { 0 };
    if (epoch_find_database(base, &directory, err) < 0 || salvage_read(directory, &ret->salvage, err) < 0)
        return -EIO;
    ret->has_progress = progress_read(directory, &ret->progress, err) == 0;
    if (snapshot_take_unheld(base, scratch, err) < 0 || salvage_recover(scratch, &recovered, err) < 0) {
        fprintf(stderr, "spooltool: the log is not used: %s\n", err->text);
    } else if (is_better(&recovered, &ret->salvage)) {
        struct salvage worse = ret->salvage;
        ret->salvage = recovered;
        recovered = worse;
    }
    if (ret->salvage.found.records == 0)
        return error_set(err, -ENODATA, "no record in %s fits a checksum; restore a backup", directory);
    return 0;
}

static void note_gap(const struct spool_key *after, const struct spool_key *before, void *losses)
{
    AUTO(freep) char *from = after ? record_name(after) : xstrdup("the start of the spool"),
                     *to = before ? record_name(before) : xstrdup("the end of the spool");
    strv_push_owned(losses, streq(from, to) ? xasprintf("what stood beside %s", from)
                                            : xasprintf("what stood between %s and %s", from, to));
}

static void note_unnamed_losses(const struct rescue *rescue, struct strv *losses)
{
    const struct salvage *salvage = &rescue->salvage;
    const struct totals *committed = &salvage->committed;
    uint64_t seen = salvage->found.records + salvage->damaged;
    if (!salvage->has_totals)
        strv_push(losses, "the totals, so more may be missing than is listed");
    else if (seen < committed->records)
        strv_push_owned(losses, xasprintf("%" PRIu64 " records on pages that cannot be read; they may be jobs or "
                                          "configuration",
                                          committed->records - seen));
    else if (!salvage_adds_up(salvage) && (salvage->damaged == 0 || seen > committed->records))
        strv_push(losses, "the latest state of some records; they may be jobs or configuration");
    if (!salvage_adds_up(salvage))
        salvage_each_gap(salvage, note_gap, losses);
    if (!rescue->has_progress)
        strv_push(losses, "the file " PROGRESS_FILE ", so the last commits may be missing");
    if (!salvage->has_totals || rescue->progress.commit <= committed->commit)
        return;
    strv_push_owned(losses,
                    xasprintf("the last %" PRIu64 " commits, up to %s", rescue->progress.commit - committed->commit,
                              date_format(rescue->progress.time_usec, DATE_TABLE).text));
    if (rescue->progress.last_job == committed->last_job + 1)
        strv_push_owned(losses, xasprintf("job %u, which was submitted in those commits", rescue->progress.last_job));
    else if (rescue->progress.last_job > committed->last_job)
        strv_push_owned(losses, xasprintf("jobs %" PRIu64 " to %u, which were submitted in those commits",
                                          committed->last_job + 1, rescue->progress.last_job));
}

static int each_sound(void *context, spool_reader *reader, void *out, struct error *err)
{
    struct rescue *rescue = context;
    struct spool_key key;
    MAP_EACH (const struct salvaged, record, &rescue->salvage.records) {
        key = salvaged_key(record);
        if (record->sound)
            audit_prepare(&rescue->audit, &key);
    }
    MAP_EACH (const struct salvaged, record, &rescue->salvage.records) {
        const void *data = record->bytes + record->key_size;
        key = salvaged_key(record);
        if (!record->sound)
            strv_push_owned(&rescue->audit.faults, record_name(&key));
        else if (audit_record(&rescue->audit, &key, data, record->data_size) &&
                 reader(&key, data, record->data_size, out, err) < 0)
            return -EIO;
    }
    note_unnamed_losses(rescue, &rescue->audit.faults);
    spool_key_init(&key, TABLE_SALVAGED);
    return rescue->audit.faults.count ? reader(&key, "", 0, out, err) : 0;
}

int rescue(const char *base, const char *scratch, FILE *out, struct error *err)
{
    struct rescue rescue = { 0 };
    int rc = read_best(base, scratch, &rescue, err);
    if (rc == 0 && (rc = dump_write(each_sound, &rescue, out, err)) == 0) {
        EACH (char, loss, &rescue.audit.faults)
            fprintf(stderr, "lost: %s\n", loss);
        fprintf(stderr, "Saved %" PRIu64 " records, with %" PRIu64 " jobs. %s\n", rescue.audit.records,
                rescue.audit.jobs,
                rescue.audit.faults.count
                    ? "After \"spooltool load\", no job starts until a manager runs \"qconf -at scheduler\"."
                    : "Nothing is lost; \"spooltool load\" makes a sound spool of them.");
    }
    salvage_free(&rescue.salvage);
    audit_free(&rescue.audit);
    return rc;
}
