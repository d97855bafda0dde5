#include "upkeep.h"

#include "hosts.h"
#include "users.h"

#define HOOKS "REBOOT_PROGRAM=/reboot,REBOOT_TIMEOUT=60"
#define POWER_SAVING "POWER_OFF_PROGRAM=/off,POWER_ON_PROGRAM=/on,POWER_IDLE_TIME=3,POWER_OFF_TIME=2,POWER_TIMEOUT=40"

static struct letters running = STAILQ_HEAD_INITIALIZER(running);

static void act(struct action action, const char *target)
{
    strv_push(&action.targets, target);
    user_do(&people[USERS], action);
}

void upkeep_act(void)
{
    struct sim_host *host = &sim.hosts[draw(HOSTS)];
    AUTO(freep) char *instance = xasprintf("q@%s", host->name);
    uint32_t choice = draw(10);
    if (choice == 0)
        act((struct action){ VERB_DISABLE_QUEUE, .reason = xstrdup(job_names[draw(NAMES)]),
                             .until_usec = draw(2) * (sim.now_usec + draw(20) * USEC_PER_SEC) },
            instance);
    else if (choice < 3)
        act((struct action){ VERB_REBOOT, .most = 1 + draw(2), .rolling = one_in(2) }, one_in(2) ? "h*" : host->name);
    else if (choice == 3)
        act((struct action){ VERB_CANCEL_REBOOT }, host->name);
    else if (choice < 6)
        host->health = one_in(3) ? HEALTH_BAD : HEALTH_GOOD;
    else if (choice < 8)
        PUT(KIND_CONFIG, GLOBAL, "execd_params", one_in(8) ? "NONE" : one_in(2) ? HOOKS : HOOKS ",HEALTH_CHECK=/check");
    else
        PUT(KIND_CONFIG, GLOBAL, "qmaster_params", one_in(3) ? "NONE" : POWER_SAVING);
    for (host = sim.hosts; host < sim.hosts + HOSTS && choice >= 6 && choice < 8; host++)
        host->told_health = HEALTH_UNWATCHED; /* until its next report */
}

void upkeep_clear_the_way(void)
{
    PUT(KIND_CONFIG, GLOBAL, "qmaster_params", "NONE");
    act((struct action){ VERB_CANCEL_REBOOT }, "*");
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        host->health = HEALTH_GOOD;
}

static bool is_closed(const char *host)
{
    AUTO(closures_free) struct vec closures = { 0 };
    core_list_host_closures(sim.core, host, &closures);
    EACH (struct closure, closure, &closures)
        if (closure->kind != CLOSURE_REBOOT_PLANNED)
            return true;
    return false;
}

bool upkeep_has_closed_hosts(void)
{
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        if (is_closed(host->name))
            return true;
    return false;
}

void upkeep_check_event(const struct core_event *event)
{
    if (!event->run || event->kind != CORE_RUN_ORDERED)
        return;
    EACH (struct grant, grant, &event->run->record.grants) {
        enum health health = sim.hosts[grant->host[1] - '0'].told_health;
        EXPECT(!is_closed(grant->host), "%s is closed, and gets a job", grant->host);
        EXPECT(!core_catalog(sim.core)->config->execd.health_check || health == HEALTH_GOOD ||
                   health == HEALTH_UNWATCHED,
               "%s is not known to be well, and gets a job", grant->host);
    }
}

void upkeep_post_call(UNUSED const char *program, const struct strv *hosts, bool on, UNUSED void *context)
{
    EACH (char, name, hosts)
        letters_post(&sim.open, (struct letter){ POWER, (uint32_t)(name[1] - '0'), .wish = on });
}

void upkeep_run_call(const struct letter *call)
{
    struct sim_host *host = &sim.hosts[call->host];
    trace("%s is switched %s", host->name, call->wish ? "on" : "off");
    if (!call->wish)
        host_go_down(host);
    host->is_off = !call->wish;
    letters_post(&running, *call);
}

void upkeep_answer_call(void)
{
    AUTO(freep) struct letter *call = letters_take(&running);
    if (call)
        core_power_called(sim.core, &(struct strv){ (char *[]){ sim.hosts[call->host].name, NULL }, 1 }, call->wish,
                          NULL);
}

void upkeep_forget_calls(void)
{
    letters_drop(&running);
}
