#include "handlers/power.h"

#include "daemon/command.h"
#include "handlers/jobs.h"

#include <fcntl.h>
#include <sys/stat.h>

struct power_call {
    struct master *master;
    struct strv words;
    bool on;
};

void power_post(const char *program, const struct strv *hosts, bool on, void *context)
{
    struct master *master = context;
    struct power_call *call = xmalloc(sizeof *call);
    *call = (struct power_call){ master, .on = on };
    strv_push(&call->words, program);
    strv_extend(&call->words, hosts);
    vec_push(&master->open_power_calls, call);
}

bool power_can_run(const char *program, UNUSED void *context)
{
    struct stat status;
    return stat(program, &status) == 0 && S_ISREG(status.st_mode) &&
           faccessat(AT_FDCWD, program, X_OK, AT_EACCESS) == 0;
}

static void on_done(struct command_result result, void *context)
{
    struct power_call *call = context;
    strv_remove_at(&call->words, 0);
    if (!call->master->stopping)
        core_power_called(master_enter(call->master), &call->words, call->on, result.failure);
    strv_free(&call->words);
    free(call);
}

void power_seal(struct master *master)
{
    EACH (struct power_call, call, &master->sealed_power_calls)
        command_start(master->loop, &master->cell,
                      (struct command_call){ &call->words, NULL, master_config(master)->qmaster.power.timeout_seconds,
                                             on_done, call, .ends_with_daemon = true },
                      NULL);
    vec_free(&master->sealed_power_calls);
    master->sealed_power_calls = master->open_power_calls;
    master->open_power_calls = (struct vec){ 0 };
}

int handle_reserve_with_power(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    struct core *core = peer->master->core;
    int rc = handle_reserve(peer, message, frame, err);
    if (rc < 0 && (err->code == REPLY_ADVANCE_WITHOUT_ROOM || err->code == REPLY_NOT_VERIFIED) &&
        core_presume_hosts_up(core, true)) {
        rc = handle_reserve(peer, message, frame, err);
        core_presume_hosts_up(core, false);
    }
    return rc;
}
