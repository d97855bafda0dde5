#include "pam.h"

#include <dlfcn.h>
#include <security/pam_appl.h>

#define SERVICE "sge"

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

struct fault pam_session_open(struct shepherd *shepherd, struct error *err)
{
    static const struct pam_conv conversation = { converse, NULL };
    if (!shepherd->config.execd.use_pam)
        return NO_FAULT;
    AUTO(freep) char *shipped = xasprintf("%s/util/resources/pam", pairs_get(&shepherd->launch.variables, "SGE_ROOT"));
    if (!(library = dlopen("libpam.so.0", RTLD_NOW | RTLD_GLOBAL)) || !PAM(pam_start_confdir)) {
        error_format(err, 1, "USE_PAM needs Linux-PAM 1.4 or later: %s", dlerror());
        return FAULT_OF_HOST;
    }
    pam_handle_t *opening = NULL;
    int code = PAM(pam_start_confdir)(SERVICE, shepherd->owner.name, &conversation,
                                      access("/etc/pam.d/" SERVICE, F_OK) == 0 ? NULL : shipped, &opening);
    if (code || (code = PAM(pam_acct_mgmt)(opening, PAM_SILENT)) ||
        (code = PAM(pam_open_session)(opening, PAM_SILENT))) {
        error_format(err, 1, "the PAM service " SERVICE " refuses user \"%s\": %s", shepherd->owner.name,
                     PAM(pam_strerror)(opening, code));
        return FAULT_OF_JOB_ON_HOST(FAILED_TO_OPEN_FILE);
    }
    handle = opening;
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
