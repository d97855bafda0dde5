/* A job as its owner asked for it. Most members have a row in job_options.def. */
#pragma once

#include "base/range.h"
#include "model/people.h"

#define JOB_MOST_SCRIPT_BYTES (64 * MIB)
#define JOB_MOST_ENVIRONMENT_BYTES (4 * MIB)  /* variables and arguments together */
#define JOB_MOST_STRING_BYTES (128 * KIB - 1) /* of one of them: Linux starts no program with more */
#define JOB_MOST_OPTION_BYTES MIB             /* everything else */
#define JOB_LEAST_PRIORITY (-1023)
#define JOB_MOST_PRIORITY 1024

enum mail_event { MAIL_ABORT = 1, MAIL_BEGIN = 2, MAIL_END = 4, MAIL_NEVER = 8, MAIL_SUSPEND = 16 };
#define MAIL_LETTERS "abens" /* in the order of those bits */
void mail_events_format(uint32_t events, struct buf *out);

enum choice { CHOICE_DEFAULT, CHOICE_YES, CHOICE_NO };
enum validation { VALIDATE_NONE, VALIDATE_WARN, VALIDATE_ERROR, VALIDATE_JUST_VERIFY, VALIDATE_POKE };

/* What qrsh, qlogin and qsh ask for. The numbers reach the disk. */
enum interaction { INTERACTION_NONE, INTERACTION_COMMAND, INTERACTION_RLOGIN, INTERACTION_LOGIN, INTERACTION_XTERM };
#define STREAM_KEY_BYTES 32

/* All that the scheduler looks at. Jobs with equal requests form one category. */
struct request {
    struct identity owner; /* set by qmaster; its host is where the job was submitted */
    char *project;
    struct strv hard, soft; /* resource=value */
    struct strv hard_queues, soft_queues, master_queues;
    struct strv master_hard, slave_hard, slave_queues; /* under -scope */
    char *rule, *master_rule, *slave_rule;             /* -par, in the place of the PE's allocation_rule */
    char *job_class;                                   /* class or class.variant */
    char *department;                                  /* -dept; NULL for the owner's first */
    uint32_t bind_amount;
    char *bind_unit, *bind_type, *bind_filter; /* see layout.h */
    uint32_t binding_cores;    /* set by qmaster: how many a -binding takes on each host, unless one for each slot */
    uint32_t together;         /* set by qmaster: the number of tasks, under -tcon y */
    struct strv avoided_hosts; /* set by qmaster, for a while: they have turned the job away */
    char *pe, *slot_range;
    char *checkpoint;
    int32_t priority;
    uint32_t share, override_tickets; /* -js and -ot */
    uint32_t reservation;             /* -ar */
    uint64_t deadline_usec;
    bool immediate, reserve;
};
DECLARE_OBJECT(request)

struct job_spec {
    struct request request;
    char *name, *account, *directory;
    char *command; /* the script's path as it was given, or a binary's */
    struct strv arguments;
    struct strv variables; /* name=value */
    struct strv origin;    /* SGE_O_HOME=... and its kin */
    struct strv context;
    struct strv stdin_paths, stdout_paths, stderr_paths, shells; /* host=path, and =path for any host */
    struct strv mail_list;
    struct strv after_jobs, after_tasks;      /* -hold_jid and -hold_jid_ad, as written */
    struct strv after_success, after_failure; /* -hold_jid_ok and -hold_jid_fail */
    struct strv after_task_success;           /* -hold_jid_ad_ok */
    char *array;   /* set by qresub -failed: the range of the array that the tasks were taken from */
    char *tasks;   /* the ranges of an array, as written */
    char *binding; /* see binding.h */
    char *bind_instance, *memory_binding; /* -binstance and -mbind */
    char *umask;                          /* octal */
    char *command_line;                   /* of qsub or its like, for people to read; the values of -v are masked */
    char *checkpoint_occasions;           /* -c: letters, or NULL for those of the environment */
    uint32_t checkpoint_seconds;          /* -c with a time */
    uint32_t mail_events, rerun, validation, task_concurrency, script_size;
    struct strv outside_hosts;      /* that it names, that resolve, and that the cluster did not have */
    struct strv path_aliases;       /* "from host to", for the directory */
    uint32_t interaction, terminal; /* the second is an enum choice: -pty */
    struct buf stream_key;          /* for the streams of an interactive job or a task */
    char *session;                  /* of DRMAA */
    uint32_t version;               /* counts the changes by qalter */
    uint64_t start_after_usec;
    bool binary, no_shell, merge, notify, hold, together;
    bool sync, sync_start; /* qsub waits for the end, or for the start */
    struct buf unknown;
};
DECLARE_OBJECT(job_spec)

/* The codec of a member that an option sets follows from its type. */
/* clang-format off */
#define CODEC_OF(type, member) \
    _Generic(((type *)0)->member, bool: codec_bool, uint32_t: codec_u32, int32_t: codec_i32, uint64_t: codec_u64, \
             char *: codec_string, struct strv: codec_strings)
/* clang-format on */

/* The entry of a host=path list for the host, or else for any host, or else the last. NULL if it is empty. */
const char *path_for_host(const struct strv *paths, const char *host);
/* Refuses what is too large to run, and names the limit. */
int job_spec_check_sizes(const struct job_spec *spec, size_t script_size, struct error *err);
/* The command and its arguments as the one line that a shell gets for -b y. */
char *job_spec_command_line(const struct job_spec *spec);
/* Whether it has another name than the one that a command gives it for want of -N. */
bool job_spec_has_own_name(const struct job_spec *spec);
/* After a PE or a range of slots has come alone, as from a class. */
void job_spec_settle_pe(struct job_spec *spec);
/* Its first and last task and its step, as the job is told them; all 0 if it is no array. */
struct range job_spec_array(const struct job_spec *spec);
bool request_has_scopes(const struct request *request);
/* What qsub says of a job that was accepted: the sentence, or with `terse` the number. */
char *job_spec_announcement(const struct job_spec *spec, uint32_t job, bool terse);
/* qmaster keeps a job's variables packed apart from the rest. The environment may be left out. */
int job_spec_unpack_parts(struct job_spec *spec, const void *rest, size_t rest_size, const void *environment,
                          size_t environment_size, struct error *err);
