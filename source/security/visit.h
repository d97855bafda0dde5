/* What the PAM modules share: asking a shepherd about a login. */
#pragma once

#include "model/run.h"

#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <syslog.h>

/* Says whether the run in that directory is the user's and goes on. With `adopt`, the calling process then is part of
 * the job, and has its group and its variables. Any doubt is a no. */
bool visit_run(pam_handle_t *pam, int parent, const char *directory, const char *user, bool adopt);
/* Adoption, by the run of that process. */
bool visit_shepherd(pam_handle_t *pam, pid_t shepherd, const char *user);
/* The group that marks the run's processes, if the run is the user's and goes on; else 0. */
gid_t visit_for_group(int parent, const char *directory, const char *user);
