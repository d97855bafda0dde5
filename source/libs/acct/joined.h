/* Scanning the records of the classic files, each once however many have it, and each in its JSON form where there is
 * one. The two kinds may have been rotated at different times, and either may have records that the other lacks. */
#pragma once

#include "acct/files.h"
#include "acct/scan.h"

struct acct_join {
    struct acct_scan *scan; /* with visit(), and no emit() */
    const struct acct_files *files;
    bool is_quiet;  /* it names no damaged line */
    bool remembers; /* for acct_join_has() */

    uint64_t only_in_json;   /* such records are left out */
    _Atomic uint64_t copies; /* of records that an earlier file had, as after a restore; they count once */
    uint64_t damaged;        /* lines of the classic files */
    struct shard *shards;
    uint32_t json_since, began;
};

int acct_join_run(struct acct_join *join, struct error *err);
/* Whether a recent record was among those that were scanned. */
bool acct_join_has(const struct acct_join *join, const struct acct_line *line);
void acct_join_free(struct acct_join *join);
