/* qmaster's side of the execution daemons. */
#pragma once

#include "net/peer.h"

request_handler handle_hello_execd, handle_register, handle_load, handle_ready, handle_listening, handle_result,
    handle_reboot_failed, handle_shutdown;
/* Sends the configuration to one host, or with GLOBAL to all. */
void execds_reconfigure(struct master *master, const char *name);

/* For struct core_output. */
void execd_send_order(const struct exec_host *host, const struct run_order *order, struct blob *script, void *context);
void execd_send_wish(const struct exec_host *host, uint64_t id, enum run_wish wish, void *context);
void execd_send_amendment(const struct exec_host *host, const struct run_amendment *amendment, void *context);
void execd_send_reboot(const struct exec_host *host, const struct reboot_order *order, void *context);
void execd_ask_for_report(const struct exec_host *host, void *context);
