/* execd_params USE_PAM. The library is loaded only then, since every job would pay for it. */
#pragma once

#include "fault.h"

struct fault pam_session_open(struct shepherd *shepherd, struct error *err);
void pam_session_close(void);
