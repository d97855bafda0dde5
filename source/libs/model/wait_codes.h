/* Why a job waits. client/dialect/waits.c has the words, and so shows the arguments. */
#pragma once

#define WAIT_CODE_BASE 1000

/* The numbers are on the wire: only append. */
enum wait_code { WAIT_NO_JOB_INFO = WAIT_CODE_BASE, WAIT_CODE_END };
