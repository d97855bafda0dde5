/* What serves each route, by file. openapi.json describes them. */
#pragma once

#include "call.h"

/* session.c */
call_handler serve_page, serve_sign_in, serve_sign_out, serve_session, serve_description;
/* Connects to qmaster as the token's user. */
call_handler call_sign_in;
/* The caller frees it. */
char *cookie_name(const struct cell *cell);

/* jobs.c, submit.c, actions.c, output.c */
call_handler serve_jobs, serve_job, serve_start;
call_handler serve_submit;
call_handler serve_delete, serve_hold, serve_release, serve_rerun, serve_close, serve_open;
call_handler serve_output;

/* hosts.c, summary.c, cluster.c, reports.c, events.c, prometheus.c */
call_handler serve_hosts, serve_host;
call_handler serve_summary;
call_handler serve_usage, serve_demand, serve_queues, serve_quotas, serve_budgets, serve_shares, serve_history;
call_handler serve_report, serve_efficiency;
call_handler serve_events;
call_handler serve_metrics;
