#include "core/output.h"

#include "core/journal.h"

void record_put(struct core *core, const struct spool_key *key, const struct object_type *type, const void *object)
{
    AUTO(buf_free) struct buf packed = { 0 };
    buf_reserve(&packed, 256);
    object_pack(type, object, &packed);
    spool_batch_put(&core->records, key, packed.data, packed.size);
}

void record_remove(struct core *core, const struct spool_key *key)
{
    spool_batch_remove(&core->records, key);
}

void record_save(struct core *core, enum table table, uint64_t number, const struct object_type *type,
                 const void *object)
{
    struct spool_key key = number_key(table, number);
    record_put(core, &key, type, object);
}

void record_drop(struct core *core, enum table table, uint64_t number)
{
    struct spool_key key = number_key(table, number);
    record_remove(core, &key);
}

void emit(struct core *core, struct core_event event)
{
    event.number = ++core->last.event;
    if (event.part)
        event.run = event.part->run;
    if (event.run) {
        event.job = event.run->job;
        event.tasks = one_task(event.run->record.task);
    }
    journal_note(core, &event);
    core->output.event(&event, core->output.context);
}

void core_log(struct core *core, enum log_level level, const char *format, ...)
{
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    emit(core, (struct core_event){ CORE_LOG, .level = level, .text = text });
}

void send_wish(const struct core *core, const struct exec_host *host, uint64_t id, enum run_wish wish)
{
    if (host->link)
        core->output.wish(host, id, wish, core->output.context);
}

void reply_reason(const struct core *core, struct caller caller, unsigned status, const struct reason *reason)
{
    if (caller.client)
        core->output.reply(caller.client, status, reason);
}

void reply(const struct core *core, struct caller caller, unsigned status, uint32_t code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    AUTO(reason_clear) struct reason reason = reason_of_list(code, format, values);
    va_end(values);
    reply_reason(core, caller, status, &reason);
}

void reply_error(const struct core *core, struct caller caller, const struct error *err)
{
    AUTO(reason_clear) struct reason reason = reason_of_error(err);
    reply_reason(core, caller, (unsigned)err->exit_status, &reason);
}
