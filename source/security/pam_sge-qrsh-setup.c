/* Keeps a session of an sshd that a shepherd started within its job; see pam_sge-qrsh-setup(8). */
#include "lineage.h"
#include "visit.h"

static int join_job(pam_handle_t *pam)
{
    AUTO(lineage_free) struct lineage lineage = lineage_read();
    const char *user;
    if (!lineage.shepherd || !lineage.is_direct)
        return PAM_SUCCESS;
    if (pam_get_user(pam, &user, NULL) == PAM_SUCCESS && user && visit_shepherd(pam, lineage.shepherd, user))
        return PAM_SUCCESS;
    pam_syslog(pam, LOG_NOTICE, "the job of shepherd %d has ended, or is another user's", lineage.shepherd);
    return PAM_PERM_DENIED;
}

int pam_sm_authenticate(UNUSED pam_handle_t *pam, UNUSED int flags, UNUSED int argc, UNUSED const char **argv)
{
    return PAM_IGNORE;
}

int pam_sm_setcred(pam_handle_t *pam, int flags, UNUSED int argc, UNUSED const char **argv)
{
    return (unsigned)flags & PAM_DELETE_CRED ? PAM_SUCCESS : join_job(pam);
}

int pam_sm_open_session(pam_handle_t *pam, UNUSED int flags, UNUSED int argc, UNUSED const char **argv)
{
    return join_job(pam);
}

int pam_sm_close_session(UNUSED pam_handle_t *pam, UNUSED int flags, UNUSED int argc, UNUSED const char **argv)
{
    return PAM_SUCCESS;
}
