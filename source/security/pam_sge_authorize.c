/* Lets a user in only while they have a job on this host; see pam_sge_authorize(8). */
#include "base/file.h"
#include "base/nss.h"
#include "base/number.h"
#include "base/text.h"
#include "lineage.h"
#include "visit.h"

#include <pwd.h>
#include <security/pam_modutil.h>

#define CHOSEN "sge_run" /* the PAM datum with the directory of the run that has the login */

struct settings {
    const char *spool;
    struct strv bypass;
    uint32_t most_sleep_usec;
    bool adopt, debug;
};

static void settings_free(struct settings *settings)
{
    strv_free(&settings->bypass);
}

static bool read_settings(pam_handle_t *pam, int argc, const char **argv, struct settings *ret)
{
    for (const char *value, **word = argv; word < argv + argc; word++) {
        if ((value = text_after(*word, "execd_spool_dir=")) || (value = text_after(*word, "spool_dir="))) {
            ret->spool = value;
        } else if ((value = text_after(*word, "bypass_users="))) {
            strv_split(&ret->bypass, value, ",");
        } else if (streq(*word, "adopt")) {
            ret->adopt = true;
        } else if (streq(*word, "debug")) {
            ret->debug = true;
        } else if (!(value = text_after(*word, "max_sleep=")) || !parse_u32(value, &ret->most_sleep_usec)) {
            pam_syslog(pam, LOG_ERR, "the option \"%s\" is unknown or has a bad value", *word);
            return false;
        }
    }
    return true;
}

/* The cell decides whether a host goes by its whole name. */
static int open_active_jobs(const char *spool)
{
    char host[HOST_NAME_MAX + 1] = "";
    AUTO(strv_free) struct strv names = { 0 };
    if (gethostname(host, sizeof host - 1) < 0 || directory_list(AT_FDCWD, spool, &names) < 0)
        return -errno;
    size_t length = strcspn(host, ".");
    const char *found = NULL;
    EACH (char, name, &names)
        if (strcaseeq(name, host) || (!found && strcspn(name, ".") == length && strncasecmp(name, host, length) == 0))
            found = name;
    AUTO(freep) char *path = xasprintf("%s/%s/active_jobs", spool, text_or(found, host));
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void forget(UNUSED pam_handle_t *pam, void *name, UNUSED int status)
{
    free(name);
}

/* Only a group without a name can mark a job, so an ordinary login costs no more visits. */
static const char *find_marked_run(int active, const struct strv *names, const struct ids *groups, const char *user)
{
    AUTO(ids_free) struct ids unnamed = { 0 };
    for (uint32_t i = 0; i < groups->count; i++) {
        AUTO(freep) char *name = NULL;
        if (nss_group_name(groups->items[i], &name) < 0)
            ids_add(&unnamed, groups->items[i]);
    }
    EACH (char, name, names)
        if (unnamed.count && ids_contain(&unnamed, visit_for_group(active, name, user)))
            return name;
    return NULL;
}

/* A session that begins within a job stays there. It joins that job anew, since pam_systemd may have moved it.
 * Tasks of qrsh -inherit, whose names have a dash, come and go: a login joins the job itself. */
static bool find_job(pam_handle_t *pam, const struct settings *settings, const char *user, bool adopt)
{
    AUTO(closep) int active = open_active_jobs(settings->spool);
    AUTO(strv_free) struct strv names = { 0 };
    const void *chosen;
    if (active < 0 || directory_list(active, ".", &names) < 0) {
        pam_syslog(pam, LOG_ERR, "cannot read this host's active_jobs under %s: %s", settings->spool, strerror(errno));
        return false;
    }
    if (pam_get_data(pam, CHOSEN, &chosen) == PAM_SUCCESS)
        return visit_run(pam, active, chosen, user, adopt);
    AUTO(lineage_free) struct lineage lineage = adopt ? lineage_read() : (struct lineage){ 0 };
    if (lineage.shepherd && visit_shepherd(pam, lineage.shepherd, user))
        return true;
    if (lineage.shepherd) /* of another user, or its job is ending */
        adopt = false;
    else if ((chosen = find_marked_run(active, &names, &lineage.groups, user)))
        return visit_run(pam, active, chosen, user, adopt);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, newest_first);
    EACH (char, name, &names)
        if (!strchr(name, '-') && visit_run(pam, active, name, user, adopt))
            return !adopt || pam_set_data(pam, CHOSEN, xstrdup(name), forget) == PAM_SUCCESS;
    return false;
}

static bool may_bypass(pam_handle_t *pam, const struct strv *bypass, const char *user, const struct passwd *entry)
{
    AUTO(ids_free) struct ids groups = { 0 };
    if (strv_contains(bypass, user) && *user != '@')
        return true;
    EACH (char, name, bypass) {
        gid_t gid;
        if (*name != '@' || !entry)
            continue;
        if (groups.count == 0)
            nss_groups_of(entry->pw_name, entry->pw_gid, &groups);
        if (nss_group_id(name + 1, &gid) < 0)
            pam_syslog(pam, LOG_ERR, "cannot look up the group \"%s\" of bypass_users", name + 1);
        else if (ids_contain(&groups, gid))
            return true;
    }
    return false;
}

/* Adoption waits until the user has been authenticated, which is when credentials or a session are asked for. */
static int decide(pam_handle_t *pam, int argc, const char **argv, bool authenticated)
{
    AUTO(settings_free) struct settings settings = { "/opt/sge/default/spool" };
    const char *user;
    uint32_t chance;
    if (pam_get_user(pam, &user, NULL) != PAM_SUCCESS || !user)
        return PAM_USER_UNKNOWN;
    const struct passwd *entry = pam_modutil_getpwnam(pam, user);
    bool valid = read_settings(pam, argc, argv, &settings);
    if ((entry && entry->pw_uid == 0) || (authenticated && valid && !settings.adopt) ||
        may_bypass(pam, &settings.bypass, user, entry))
        return PAM_SUCCESS;
    random_fill(&chance, sizeof chance);
    if (settings.most_sleep_usec)
        usleep(chance % settings.most_sleep_usec);
    bool allowed = valid && entry && find_job(pam, &settings, entry->pw_name, authenticated);
    if (settings.debug || !allowed)
        pam_syslog(pam, allowed ? LOG_DEBUG : LOG_NOTICE, "%s has %s job here", user, allowed ? "a" : "no");
    if (!allowed)
        pam_error(pam, "You have no job on this host.");
    return allowed ? PAM_SUCCESS : PAM_PERM_DENIED;
}

int pam_sm_acct_mgmt(pam_handle_t *pam, UNUSED int flags, int argc, const char **argv)
{
    return decide(pam, argc, argv, false);
}

/* Having a job proves nothing about who is calling. */
int pam_sm_authenticate(pam_handle_t *pam, UNUSED int flags, int argc, const char **argv)
{
    int code = decide(pam, argc, argv, false);
    return code == PAM_SUCCESS ? PAM_IGNORE : code;
}

int pam_sm_setcred(pam_handle_t *pam, int flags, int argc, const char **argv)
{
    return (unsigned)flags & PAM_DELETE_CRED ? PAM_SUCCESS : decide(pam, argc, argv, true);
}

int pam_sm_open_session(pam_handle_t *pam, UNUSED int flags, int argc, const char **argv)
{
    return decide(pam, argc, argv, true);
}

int pam_sm_close_session(UNUSED pam_handle_t *pam, UNUSED int flags, UNUSED int argc, UNUSED const char **argv)
{
    return PAM_SUCCESS;
}
