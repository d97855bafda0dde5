/* Keeps a session of an sshd that a shepherd started within its job; see pam_sge-qrsh-setup(8). */
#include "base/file.h"
#include "base/text.h"
#include "visit.h"

#define MOST_ANCESTORS 16

/* The nearest that is root's and has a shepherd's name, or 0. */
static pid_t find_shepherd(void)
{
    pid_t pid = getppid();
    for (int step = 0; step < MOST_ANCESTORS && pid > 1; step++) {
        AUTO(freep) char *path = xasprintf("/proc/%d/status", pid);
        AUTO(buf_free) struct buf status = { 0 };
        const char *parent = file_read(AT_FDCWD, path, MIB, &status) == 0 ? strstr(buf_text(&status), "\nPPid:") : NULL;
        if (!parent || !strstr(status.data, "\nUid:\t0\t"))
            return 0;
        if (text_after(status.data, "Name:\tsge_shepherd"))
            return pid;
        pid = (pid_t)strtol(parent + strlen("\nPPid:"), NULL, 10);
    }
    return 0;
}

/* A shepherd's directory is that of its run. */
static int join_job(pam_handle_t *pam)
{
    pid_t shepherd = find_shepherd();
    const char *user;
    if (!shepherd)
        return PAM_SUCCESS;
    AUTO(freep) char *link = xasprintf("/proc/%d/cwd", shepherd);
    AUTO(closep) int directory = open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0 && pam_get_user(pam, &user, NULL) == PAM_SUCCESS && user &&
        visit_run(pam, directory, ".", user, true))
        return PAM_SUCCESS;
    pam_syslog(pam, LOG_NOTICE, "the job of shepherd %d has ended, or is another user's", shepherd);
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
