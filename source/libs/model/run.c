#include "model/run.h"

#include "base/text.h"
#include "model/implicit.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* clang-format off */
static const struct field grant_fields[] = {
    MEMBER(1, struct grant, queue, codec_string),
    MEMBER(2, struct grant, host,  codec_string),
    MEMBER(3, struct grant, slots, codec_u32),
    MEMBER(4, struct grant, is_spared,    codec_bool),
    MEMBER(5, struct grant, thread_count, codec_u32),
    MEMBER(6, struct grant, threads,      codec_ids),
    MEMBER(7, struct grant, cores,        codec_string),
};
const struct object_type grant_type = OBJECT_TYPE("grant", struct grant, grant_fields);
const struct codec codec_grants = CODEC_OBJECTS(grant_type);

static const struct field map_grant_fields[] = {
    MEMBER(1, struct map_grant, resource,   codec_string),
    MEMBER(2, struct map_grant, id,         codec_string),
    MEMBER(3, struct map_grant, host,       codec_string),
    MEMBER(4, struct map_grant, global,     codec_bool),
    MEMBER(5, struct map_grant, properties, codec_strings),
    MEMBER(6, struct map_grant, siblings,   codec_strings),
};
const struct object_type map_grant_type = OBJECT_TYPE("map grant", struct map_grant, map_grant_fields);
const struct codec codec_map_grants = CODEC_OBJECTS(map_grant_type);

static const struct field run_limit_fields[] = {
    MEMBER(1, struct run_limit, name,      codec_string),
    MEMBER(2, struct run_limit, requested, codec_string),
    MEMBER(3, struct run_limit, value,     codec_double),
    MEMBER(4, struct run_limit, for_whole_job, codec_bool),
};
const struct object_type run_limit_type = OBJECT_TYPE("limit", struct run_limit, run_limit_fields);
static const struct codec codec_run_limits = CODEC_OBJECTS(run_limit_type);

MESSAGE(run_amendment,
    MEMBER(1, struct run_amendment, id,     codec_u64),
    MEMBER(2, struct run_amendment, limits, codec_run_limits),
    MEMBER(3, struct run_amendment, number, codec_u32))

static const struct field run_order_fields[] = {
    MEMBER( 1, struct run_order, id,          codec_u64),
    MEMBER( 2, struct run_order, job,         codec_u32),
    MEMBER( 3, struct run_order, task,        codec_u32),
    MEMBER( 4, struct run_order, array_first, codec_u32),
    MEMBER( 5, struct run_order, array_last,  codec_u32),
    MEMBER( 6, struct run_order, array_step,  codec_u32),
    MEMBER( 7, struct run_order, restarted,   codec_u32),
    MEMBER( 8, struct run_order, spec,        codec_bytes),
    MEMBER( 9, struct run_order, environment, codec_bytes),
    MEMBER(10, struct run_order, queue,       codec_bytes),
    MEMBER(11, struct run_order, grants,      codec_grants),
    MEMBER(12, struct run_order, limits,      codec_run_limits),
    MEMBER(13, struct run_order, pe,          codec_string),
    MEMBER(14, struct run_order, pe_start,    codec_string),
    MEMBER(15, struct run_order, pe_stop,     codec_string),
    MEMBER(16, struct run_order, run,         codec_u64),
    MEMBER(17, struct run_order, role,        codec_u32),
    MEMBER(18, struct run_order, number,      codec_u32),
    MEMBER(19, struct run_order, tight,       codec_bool),
    MEMBER(20, struct run_order, command,     codec_bytes),
    MEMBER(21, struct run_order, checkpoint,  codec_bytes),
    MEMBER(22, struct run_order, map_grants,  codec_map_grants),
    MEMBER(23, struct run_order, mapped_devices, codec_strings),
    MEMBER(24, struct run_order, variables,   codec_strings),
    MEMBER(25, struct run_order, full_names,  codec_strings),
    MEMBER(26, struct run_order, submitted_usec, codec_u64),
};
const struct object_type run_order_type = OBJECT_TYPE("start order", struct run_order, run_order_fields);
static const struct codec codec_run_order = CODEC_OBJECT(run_order_type);

static const struct field launch_fields[] = {
    MEMBER(1, struct launch, order,        codec_run_order),
    MEMBER(2, struct launch, config,       codec_bytes),
    MEMBER(3, struct launch, host,         codec_string),
    MEMBER(4, struct launch, script_path,  codec_string),
    MEMBER(5, struct launch, incarnation,  codec_string),
    MEMBER(6, struct launch, variables,    codec_strings),
    MEMBER(7, struct launch, tracking_gid, codec_u32),
    MEMBER(8, struct launch, admin_uid,    codec_u32),
    MEMBER(9, struct launch, admin_gid,    codec_u32),
    MEMBER(10, struct launch, cpus,        codec_ids),
    MEMBER(11, struct launch, granted_cpus,   codec_ids),
    MEMBER(12, struct launch, hostfile_cores, codec_string),
    MEMBER(13, struct launch, slice,          codec_string),
    MEMBER(14, struct launch, fenced,         codec_bool),
    MEMBER(15, struct launch, devices,        codec_strings),
    MEMBER(16, struct launch, inherited,      codec_strings),
    MEMBER(17, struct launch, holder,         codec_string),
    MEMBER(18, struct launch, port,           codec_u32),
    MEMBER(19, struct launch, program_file,   codec_string),
    MEMBER(20, struct launch, owner,          codec_bytes),
    MEMBER(21, struct launch, handshake,      codec_bool),
    MEMBER(22, struct launch, name,           codec_string),
    MEMBER(23, struct launch, marks,          codec_string),
    MEMBER(24, struct launch, holder_id,      codec_u64),
    MEMBER(25, struct launch, bootstrap,      codec_strings),
    MEMBER(26, struct launch, lacks,          codec_u32),
    MEMBER(27, struct launch, unbound,        codec_u32),
    MEMBER(28, struct launch, cpus_are_booked, codec_bool),
    MEMBER(29, struct launch, memory_nodes,   codec_ids),
    MEMBER(30, struct launch, has_many_nodes, codec_bool),
    MEMBER(31, struct launch, attachable,     codec_bool),
};
const struct object_type launch_type = OBJECT_TYPE("launch", struct launch, launch_fields);

MESSAGE(person,
    MEMBER(1, struct person, name,   codec_string),
    MEMBER(2, struct person, home,   codec_string),
    MEMBER(3, struct person, shell,  codec_string),
    MEMBER(4, struct person, uid,    codec_u32),
    MEMBER(5, struct person, gid,    codec_u32),
    MEMBER(6, struct person, groups, codec_ids))

MESSAGE(visit,
    MEMBER(1, struct visit, user,      codec_string),
    MEMBER(2, struct visit, adopt,     codec_bool),
    MEMBER(3, struct visit, job,       codec_u32),
    MEMBER(4, struct visit, gid,       codec_u32),
    MEMBER(5, struct visit, variables, codec_strings))

static const struct field usage_fields[] = {
    MEMBER( 1, struct usage, cpu,           codec_double),
    MEMBER( 2, struct usage, mem,           codec_double),
    MEMBER( 3, struct usage, io,            codec_double),
    MEMBER( 4, struct usage, iow,           codec_double),
    MEMBER( 5, struct usage, vmem,          codec_double),
    MEMBER( 6, struct usage, maxvmem,       codec_double),
    MEMBER( 7, struct usage, rss,           codec_double),
    MEMBER( 8, struct usage, maxrss,        codec_double),
    MEMBER( 9, struct usage, utime,         codec_double),
    MEMBER(10, struct usage, stime,         codec_double),
    MEMBER(11, struct usage, ru_maxrss_kib, codec_u64),
    MEMBER(12, struct usage, minflt,        codec_u64),
    MEMBER(13, struct usage, majflt,        codec_u64),
    MEMBER(14, struct usage, inblock,       codec_u64),
    MEMBER(15, struct usage, oublock,       codec_u64),
    MEMBER(16, struct usage, nvcsw,         codec_u64),
    MEMBER(17, struct usage, nivcsw,        codec_u64),
    MEMBER(18, struct usage, ioops,         codec_double),
};
const struct object_type usage_type = OBJECT_TYPE("usage", struct usage, usage_fields);
static const struct codec codec_usage = CODEC_OBJECT(usage_type);

static const struct field run_report_fields[] = {
    MEMBER(1, struct run_report, id,          codec_u64),
    MEMBER(2, struct run_report, start_usec,  codec_u64),
    MEMBER(3, struct run_report, end_usec,    codec_u64),
    MEMBER(4, struct run_report, failed,      codec_u32),
    MEMBER(5, struct run_report, exit_status, codec_u32),
    MEMBER(6, struct run_report, signal,      codec_u32),
    MEMBER(7, struct run_report, reason,      codec_string),
    MEMBER(8, struct run_report, usage,       codec_usage),
    MEMBER(9, struct run_report, binding,     codec_string),
    MEMBER(10, struct run_report, port,       codec_u32),
    MEMBER(11, struct run_report, core_dumped, codec_bool),
    MEMBER(12, struct run_report, owner,      codec_bytes),
    MEMBER(13, struct run_report, outran_wish, codec_bool),
    MEMBER(14, struct run_report, map_grants, codec_map_grants),
    MEMBER(15, struct run_report, name,        codec_string),
    MEMBER(16, struct run_report, blame,       codec_u32),
    MEMBER(17, struct run_report, unbound,     codec_u32),
    MEMBER(18, struct run_report, has_stopped, codec_bool),
    MEMBER(19, struct run_report, changes,     codec_u32),
};
const struct object_type run_report_type = OBJECT_TYPE("report", struct run_report, run_report_fields);

static const struct field run_control_fields[] = {
    MEMBER(1, struct run_control, id,   codec_u64),
    MEMBER(2, struct run_control, wish, codec_u32),
};
const struct object_type run_control_type = OBJECT_TYPE("control order", struct run_control, run_control_fields);
/* clang-format on */

const char *run_order_host_name(const struct run_order *order, const char *label)
{
    return text_or(pairs_get(&order->full_names, label), label);
}

uint32_t run_order_slots(const struct run_order *order, const char *host)
{
    uint32_t slots = 0;
    EACH (struct grant, grant, &order->grants)
        slots += streq(grant->host, host) ? grant->slots : 0;
    return slots;
}

const struct run_limit *run_order_limit(const struct run_order *order, bool hard, enum limit limit)
{
    EACH (struct run_limit, candidate, &order->limits)
        if (candidate->name && streq(text_after(candidate->name, hard ? "h_" : "s_"), limit_names[limit]))
            return candidate;
    return NULL;
}

const struct run_limit *run_order_memory_limit(const struct run_order *order, bool hard)
{
    const struct run_limit *rss = run_order_limit(order, hard, LIMIT_RSS),
                           *vmem = run_order_limit(order, hard, LIMIT_VMEM);
    const struct run_limit *least = !rss || (vmem && vmem->value < rss->value) ? vmem : rss;
    EACH (struct run_limit, limit, &order->limits)
        if (hard && streq(limit->name, MEMORY_COMPLEX) && (!least || limit->value < least->value))
            least = limit;
    return least;
}

char *launch_file(int parent, const char *directory)
{
    AUTO(freep) char *path = xasprintf("%s/" SHEPHERD_LAUNCH, directory),
                     *old = xasprintf("%s/" SHEPHERD_CONFIG, directory);
    struct stat status;
    bool is_old = fstatat(parent, path, &status, 0) < 0 && errno == ENOENT && fstatat(parent, old, &status, 0) == 0 &&
                  !(status.st_mode & S_IROTH);
    return is_old ? TAKE(old) : TAKE(path);
}

struct sockaddr_un shepherd_address(int parent, const char *directory)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (parent == AT_FDCWD)
        snprintf(address.sun_path, sizeof address.sun_path, "%.80s/" SHEPHERD_CONTROL, directory);
    else
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.70s/" SHEPHERD_CONTROL, parent,
                 directory);
    return address;
}

int shepherd_dial(int parent, const char *directory, int flags)
{
    struct sockaddr_un address = shepherd_address(parent, directory);
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);
    return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ? -errno : take_fd(&fd);
}
