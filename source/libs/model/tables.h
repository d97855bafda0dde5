/* The spool's tables, with what follows the letter in a key. */
#pragma once

enum table {
    TABLE_SET_ASIDE = '!',   /* the key of a record that qmaster could not read */
    TABLE_FORMAT = '#',      /* nothing */
    TABLE_TOTALS = '$',      /* nothing; see checksum.h */
    TABLE_SALVAGED = '?',    /* nothing: records were lost, and no manager has started the scheduler since */
    TABLE_LOADED = '@',      /* nothing: it came from a dump, and replaced a spool with this last job number */
    TABLE_ACCOUNTING = 'A',  /* a serial number: records that may be missing from the files */
    TABLE_WRITTEN = 'B',     /* nothing: how many of those have been written */
    TABLE_CONTENT = 'C',     /* a digest: a packed request or environment */
    TABLE_ENDED = 'D',       /* a time, the job id and a task: what became of it */
    TABLE_BARRIER = 'E',     /* its number */
    TABLE_SETBACK = 'F',     /* the job id and a task: its error or pause */
    TABLE_TERMS = 'G',       /* their id: what some runs were granted */
    TABLE_BATCH = 'H',       /* an owner, a NUL and a job name */
    TABLE_ARRIVAL = 'I',     /* the kind and the id of a job or a reservation that came from another cluster */
    TABLE_JOB = 'J',         /* the job id */
    TABLE_RECEIPT = 'K',     /* the job id */
    TABLE_LEFTOVER = 'L',    /* the id of a run or a part */
    TABLE_TASK_ENDS = 'M',   /* the job id and the number of a page: what became of an array's tasks so far */
    TABLE_COUNTERS = 'N',    /* nothing */
    TABLE_OBJECT = 'O',      /* the kind and the name */
    TABLE_PART = 'P',        /* the part's id */
    TABLE_QUEUE_STATE = 'Q', /* queue@host */
    TABLE_RUN = 'R',         /* the run id */
    TABLE_SCRIPT = 'S',      /* a digest: a script, or the request or environment of a finished job */
    TABLE_TASKS = 'T',       /* the job id and the number of a page */
    TABLE_USAGE = 'U',       /* project/user */
    TABLE_ADVANCE = 'V',     /* the reservation's id */
    TABLE_OLD_OUTCOME = 'W', /* the job id and an index: of format 1, and moved to TABLE_ENDED at the start */
    TABLE_VERDICT = 'X',     /* the number of a page */
    TABLE_AUDIT = 'Y',       /* a serial number: who changed what */
    TABLE_FINISHED = 'Z',    /* the job id */
    TABLE_BUDGET_MAIL = 'b', /* a budget: what its address has been told */
    TABLE_HOST_STATE = 'h',  /* a host: its health, reboot and power */
    TABLE_NAMED_KEY = 'k',   /* a time and the job id: an idempotency key */
    TABLE_TOKEN = 't',       /* the digest of its secret */
    TABLE_TIMELINE = 'u',    /* a minute: the use of the cluster from then on */
};
