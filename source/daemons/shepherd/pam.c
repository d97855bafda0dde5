#include "pam.h"

#include <dlfcn.h>
#include <security/pam_appl.h>
#include <sys/resource.h>

#define SERVICE "sge"

typedef int start_in_directory(const char *service, const char *user, const struct pam_conv *conversation,
                               const char *directory, pam_handle_t **ret);

static void *library;
static pam_handle_t *handle;

#define PAM(function) ((__typeof__(function) *)dlsym(library, #function))

/* Nobody is there to answer. */
static int converse(int count, const struct pam_message **messages, struct pam_response **ret, UNUSED void *context)
{
    for (int i = 0; i < count; i++)
        if (messages[i]->msg_style != PAM_TEXT_INFO && messages[i]->msg_style != PAM_ERROR_MSG)
            return PAM_CONV_ERR;
    *ret = xcalloc((size_t)count, sizeof **ret);
    return PAM_SUCCESS;
}

/* Where the site has set no limit, Debian's pam_limits gives that of process 1, which is too low for MPI. */
static void keep_locked_memory(const struct rlimit *before)
{
    struct rlimit now, of_init;
    if (getrlimit(RLIMIT_MEMLOCK, &now) == 0 && prlimit(1, RLIMIT_MEMLOCK, NULL, &of_init) == 0 &&
        now.rlim_cur == of_init.rlim_cur && now.rlim_max == of_init.rlim_max)
        setrlimit(RLIMIT_MEMLOCK, before);
}

struct fault pam_session_open(struct shepherd *shepherd, struct error *err)
{
    static const struct pam_conv conversation = { converse, NULL };
    if (!shepherd->config.execd.use_pam)
        return NO_FAULT;
    AUTO(freep) char *shipped = xasprintf("%s/util/resources/pam", pairs_get(&shepherd->launch.variables, "SGE_ROOT"));
    bool installed = access("/etc/pam.d/" SERVICE, F_OK) == 0;
    if (!(library = dlopen("libpam.so.0", RTLD_NOW | RTLD_GLOBAL))) {
        error_format(err, 1, "USE_PAM needs Linux-PAM: %s", dlerror());
        return FAULT_OF_HOST;
    }
    start_in_directory *start_in = (start_in_directory *)dlsym(library, "pam_start_confdir");
    if (!installed && !start_in) {
        error_format(err, 1, "USE_PAM needs /etc/pam.d/" SERVICE " before Linux-PAM 1.4: copy %s/" SERVICE, shipped);
        return FAULT_OF_HOST;
    }
    struct rlimit locked;
    bool knows_locked = getrlimit(RLIMIT_MEMLOCK, &locked) == 0;
    pam_handle_t *opening = NULL;
    int code = installed ? PAM(pam_start)(SERVICE, shepherd->owner.name, &conversation, &opening)
                         : start_in(SERVICE, shepherd->owner.name, &conversation, shipped, &opening);
    if (code || (code = PAM(pam_acct_mgmt)(opening, PAM_SILENT)) ||
        (code = PAM(pam_open_session)(opening, PAM_SILENT))) {
        error_format(err, 1, "the PAM service " SERVICE " refuses user \"%s\": %s", shepherd->owner.name,
                     PAM(pam_strerror)(opening, code));
        return FAULT_OF_JOB_ON_HOST(FAILED_TO_OPEN_FILE);
    }
    handle = opening;
    if (knows_locked)
        keep_locked_memory(&locked);
    AUTO(freep) char **variables = PAM(pam_getenvlist)(handle);
    for (char **entry = variables; entry && *entry; entry++)
        strv_push_owned(&shepherd->launch.inherited, *entry);
    return NO_FAULT;
}

void pam_session_close(void)
{
    if (handle)
        PAM(pam_end)(handle, PAM(pam_close_session)(handle, PAM_SILENT));
}
