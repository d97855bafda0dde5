/* A qmaster within the fuzzer, with a spool of its own. It has no socket, and starts no program. */
#pragma once

#include "fuzz.h"

int qmaster_main(int argc, char **argv);
#define main qmaster_main
#include "../../source/daemons/qmaster/main.c" /* NOLINT(bugprone-suspicious-include): for its private parts */
#undef main
#include "../../source/daemons/qmaster/store/store.c" /* NOLINT(bugprone-suspicious-include) */

static void inner_master_open(struct master *master)
{
    struct error err;
    master->cell = (struct cell){ .root = ".",
                                  .name = ".",
                                  .common = ".",
                                  .host = xstrdup("master"),
                                  .database_dir = "spool",
                                  .qmaster_dir = ".",
                                  .max_user_connections = 100 };
    log_open("/dev/null", "master");
    turns_open(master);
    office_prepare(master);
    REQUIRE(tree_remove(AT_FDCWD, "spool") == 0 && mkdir("spool", 0700) == 0);
    REQUIRE(store_open(master, &(struct epoch_claim){ .host = "master" }, true, &err) == 0);
    REQUIRE(office_take(master, &err) == 0);
}

/* The mailer is a path from the configuration. */
static void inner_master_mute(struct master *master)
{
    struct config *config = core_catalog(master->core)->config;
    text_replace(&config->mailer, NULL);
    text_replace(&config->jsv_url, NULL);
}

/* Berkeley DB reaches some of its memory by offsets, which the leak checker cannot follow. */
const char *__lsan_default_suppressions(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void)
{
    return "leak:libdb-";
}
