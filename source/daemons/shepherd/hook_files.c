#include "hook_files.h"

#include "base/file.h"
#include "environment.h"
#include "handover.h"
#include "job_config.h"
#include "records.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdarg.h>
#include <sys/xattr.h>

/* But for the job itself, which has ended before there is much to say. */
static bool has_readers(const struct shepherd *shepherd)
{
    return run_has_hooks(shepherd) || shepherd->config.execd.keep_active != KEEP_NEVER;
}

/* The scheduler names those that it has booked, in the first grant of each host. */
static const char *cores_on(const struct launch *launch, const char *host)
{
    if (!launch->hostfile_cores || streq(host, launch->host))
        return launch->hostfile_cores;
    EACH (struct grant, grant, &launch->order.grants)
        if (streq(grant->host, host))
            return grant->cores;
    return NULL;
}

static void describe_hosts(const struct launch *launch, struct buf *out)
{
    EACH (struct grant, grant, &launch->order.grants)
        buf_printf(out, "%s %u %s@%s %s\n", run_order_host_name(&launch->order, grant->host), grant->slots,
                   grant->queue, grant->host, text_or(cores_on(launch, grant->host), "UNDEFINED"));
}

static struct posix_acl_xattr_entry acl_entry(uint16_t tag, uint16_t rights, uint32_t id)
{
    return (struct posix_acl_xattr_entry){ htole16(tag), htole16(rights), htole32(id) };
}

/* For hooks of the admin user, who has the launch anyway. The owner is named too, since `sed -i` copies the list to a
 * file of its caller's. A file system without such lists leaves the file to the owner. */
static void share_with_admin(const struct shepherd *shepherd, const char *name)
{
    const uint16_t both = ACL_READ | ACL_WRITE;
    uint32_t admin = shepherd->launch.admin_uid, owner = shepherd->owner.uid;
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[6];
    } list = { { htole32(POSIX_ACL_XATTR_VERSION) },
               { acl_entry(ACL_USER_OBJ, both, 0), acl_entry(ACL_USER, both, MIN(admin, owner)),
                 acl_entry(ACL_USER, both, MAX(admin, owner)), acl_entry(ACL_GROUP_OBJ, 0, 0),
                 acl_entry(ACL_MASK, both, 0), acl_entry(ACL_OTHER, 0, 0) } };
    if (admin == 0 || admin == owner || !run_has_hooks(shepherd))
        return;
    act_as_owner(shepherd);
    lsetxattr(name, "system.posix_acl_access", &list, sizeof list, 0);
    act_as_self();
}

static struct fault fail_to_write(const char *name, struct error *err)
{
    error_from_errno(err, "cannot write %s in the spool directory", name);
    return FAULT_OF_HOST;
}

/* An earlier shepherd of the run may have given it away already. */
static struct fault write_for_owner(const struct shepherd *shepherd, const char *name, const struct buf *text,
                                    struct error *err)
{
    act_as_admin(shepherd);
    int rc = file_write(AT_FDCWD, name, 0600, text->data, text->size);
    if (rc == -EACCES && unlink(name) == 0)
        rc = file_write(AT_FDCWD, name, 0600, text->data, text->size);
    act_as_self();
    struct fault fault = rc < 0 ? fail_to_write(name, err) : handover_give(shepherd, name, 0600, err);
    if (!fault.failed)
        share_with_admin(shepherd, name);
    return fault;
}

static struct fault write_public(const struct shepherd *shepherd, const struct job_files *files, struct error *err)
{
    AUTO(buf_free) struct buf hosts = { 0 }, config = { 0 }, group = { 0 };
    describe_hosts(&shepherd->launch, &hosts);
    job_config_describe(shepherd, files, &config);
    buf_printf(&group, "%u\n", shepherd->launch.tracking_gid);
    if (records_write(shepherd, "pe_hostfile", hosts.data, hosts.size) < 0)
        return fail_to_write("pe_hostfile", err);
    if (!shepherd->has_old_directory && records_write(shepherd, SHEPHERD_CONFIG, config.data, config.size) < 0)
        return fail_to_write(SHEPHERD_CONFIG, err);
    return records_write(shepherd, "addgrpid", group.data, group.size) < 0 ? fail_to_write("addgrpid", err) : NO_FAULT;
}

struct fault hook_files_prepare(const struct shepherd *shepherd, struct error *err)
{
    static const char *const logs[] = { "error", "exit_status", "trace" };
    AUTO(job_files_clear) struct job_files files = { 0 };
    AUTO(buf_free) struct buf variables = { 0 };
    files_name(shepherd, &files);
    environment_describe(shepherd, &files, &variables);
    struct fault fault = write_public(shepherd, &files, err);
    if (!fault.failed)
        fault = write_for_owner(shepherd, SHEPHERD_ENVIRONMENT, &variables, err);
    for (size_t i = 0; i < ARRAY_SIZE(logs) && !fault.failed; i++)
        if (i == 0 || has_readers(shepherd) || link(logs[0], logs[i]) < 0) /* they stay empty, and a link is cheaper */
            fault = write_for_owner(shepherd, logs[i], &(struct buf){ 0 }, err);
    return fault;
}

static void append(const struct shepherd *shepherd, const char *name, const char *text)
{
    act_as_owner(shepherd);
    AUTO(closep) int fd = open(name, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        fd_write_all(fd, text, strlen(text));
    act_as_self();
}

static void append_dated(const struct shepherd *shepherd, const char *name, const char *text)
{
    AUTO(freep) char *line =
        xasprintf("%s [%u:%d]: %s\n", date_format(now_usec(), DATE_TABLE).text, geteuid(), getpid(), text);
    append(shepherd, name, line);
}

void hook_files_trace(const struct shepherd *shepherd, const char *format, ...)
{
    char text[256];
    va_list arguments;
    if (!has_readers(shepherd))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    append_dated(shepherd, "trace", text);
}

/* Grid Engine's wait_status has a bit for an exit and one for a signal, and the number above them. */
static void describe_usage(const struct run_report *report, struct buf *out)
{
    const struct usage *usage = &report->usage;
    uint64_t start = report->start_usec / USEC_PER_SEC, end = report->end_usec / USEC_PER_SEC;
    buf_printf(out, "wait_status=%u\nexit_status=%u\nsignal=%u\n",
               report->signal ? report->signal << 12 | 2 : report->exit_status << 4 | 1, report->exit_status,
               report->signal);
    buf_printf(out, "start_time=%" PRIu64 "\nend_time=%" PRIu64 "\nru_wallclock=%" PRIu64 "\n", start, end,
               end - MIN(start, end));
    buf_printf(out, "ru_utime=%f\nru_stime=%f\nru_maxrss=%" PRIu64 "\nru_ixrss=0\nru_idrss=0\nru_isrss=0\n",
               usage->utime, usage->stime, usage->ru_maxrss_kib);
    buf_printf(out, "ru_minflt=%" PRIu64 "\nru_majflt=%" PRIu64 "\nru_nswap=0\n", usage->minflt, usage->majflt);
    buf_printf(out, "ru_inblock=%" PRIu64 "\nru_oublock=%" PRIu64 "\nru_msgsnd=0\nru_msgrcv=0\nru_nsignals=0\n",
               usage->inblock, usage->oublock);
    buf_printf(out, "ru_nvcsw=%" PRIu64 "\nru_nivcsw=%" PRIu64 "\n", usage->nvcsw, usage->nivcsw);
}

void hook_files_note_end(const struct shepherd *shepherd)
{
    const struct run_report *report = &shepherd->report;
    AUTO(buf_free) struct buf usage = { 0 };
    if (!has_readers(shepherd))
        return;
    describe_usage(report, &usage);
    records_write(shepherd, "usage", usage.data, usage.size);
    if (!report->failed || report->failed == FAILED_AFTER_JOB || report->failed == FAILED_LIMIT)
        return;
    AUTO(freep) char *stage = xasprintf("%u\n", report->failed);
    append(shepherd, "exit_status", stage);
    append_dated(shepherd, "error", text_or(report->reason, "no reason is known"));
}
