#include "acct/seal.h"

#include "base/text.h"

#include <time.h>
#include <zlib.h>

#define SEAL_FILE "seal"
#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
#define NSEC_PER_SEC 1000000000
/* Files are dated by the kernel's tick, so a second change within this time may leave no trace. */
#define TICK_NSEC 20000000
/* A reader may come between an append and its seal. */
#define LOOKS 4
#define LOOK_AGAIN_NSEC 500000

struct look {
    uint64_t inode, size, changed_nsec, modified_nsec;
};

struct seal {
    struct look look;
    uint64_t generation, checksum;
};

static uint64_t nanoseconds(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static struct look look_of(const struct statx *facts)
{
    return (struct look){ facts->stx_ino, facts->stx_size, nanoseconds(facts->stx_ctime),
                          nanoseconds(facts->stx_mtime) };
}

static bool looks_like(const struct statx *facts, struct look look)
{
    struct look now = look_of(facts);
    return memcmp(&now, &look, sizeof look) == 0;
}

/* Past the cache of an NFS client. */
static bool examine(int fd, struct statx *ret)
{
    return statx(fd, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, ret) == 0;
}

static bool has_whole_seconds(const struct statx *facts)
{
    return facts->stx_ctime.tv_nsec == 0;
}

static void pause_for(struct timespec time)
{
    while (nanosleep(&time, &time) < 0 && errno == EINTR)
        continue;
}

static uint64_t checksum_of(const struct seal *seal)
{
    return crc32(1, (const Bytef *)seal, offsetof(struct seal, checksum));
}

static uint64_t generation_in(int fd, const struct statx *facts)
{
    struct seal seal;
    bool holds = pread(fd, &seal, sizeof seal, 0) == sizeof seal && seal.checksum == checksum_of(&seal) &&
                 looks_like(facts, seal.look);
    return holds ? seal.generation : 0;
}

void index_file_share(int fd, const struct statx *accounting)
{
    if (fchown(fd, (uid_t)-1, accounting->stx_gid) == 0 || accounting->stx_mode & S_IROTH)
        fchmod(fd, 0600 | (accounting->stx_mode & 0044));
}

/* Returns the generation, which is a new one if 0 is given; or 0 if it cannot be written. */
static uint64_t affix(int fd, const struct statx *facts, uint64_t generation)
{
    struct seal seal = { look_of(facts), generation };
    if (!generation) {
        random_fill(&seal.generation, sizeof seal.generation);
        seal.generation |= 1;
        index_file_share(fd, facts);
    }
    seal.checksum = checksum_of(&seal);
    return pwrite(fd, &seal, sizeof seal, 0) == sizeof seal ? seal.generation : 0;
}

uint64_t seal_check(int directory, const struct acct_input *input)
{
    for (int i = 0; i < LOOKS; i++) {
        struct statx facts;
        AUTO(closep) int fd = examine(input->fd, &facts) ? openat(directory, SEAL_FILE, O_RDONLY | OPEN_FLAGS) : -1;
        uint64_t generation = fd < 0 ? 0 : generation_in(fd, &facts);
        if (fd < 0 || generation)
            return generation;
        pause_for((struct timespec){ 0, LOOK_AGAIN_NSEC });
    }
    return 0;
}

/* Of a file that never holds still, the next seal_append() finds the seal's file and begins the generation. */
int seal_renew(int directory, const struct acct_input *input, uint64_t *ret_generation, struct error *err)
{
    struct statx before, after;
    AUTO(closep) int fd = openat(directory, SEAL_FILE, O_RDWR | O_CREAT | OPEN_FLAGS, 0600);
    if (fd < 0 || !examine(input->fd, &before))
        return error_errno(err, "cannot write the index of %s", input->path);
    pause_for((struct timespec){ has_whole_seconds(&before), TICK_NSEC });
    uint64_t generation = seal_check(directory, input);
    if (!generation && !(examine(input->fd, &after) && looks_like(&after, look_of(&before))))
        return error_set(err, -EAGAIN, "%s is being written", input->path);
    if (!generation && !(generation = affix(fd, &before, 0)))
        return error_errno(err, "cannot write the index of %s", input->path);
    *ret_generation = generation;
    return 0;
}

/* There is no time to wait for the next tick. So the file gets a date that no write within this one would give it. */
static bool date_apart(int fd, const struct statx *facts)
{
    struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
    clock_gettime(CLOCK_REALTIME, &times[1]);
    times[1].tv_sec -= has_whole_seconds(facts) ? 2 : 0;
    return futimens(fd, times) == 0;
}

ssize_t seal_append(const char *path, int fd, const void *data, size_t size)
{
    AUTO(freep) char *seal_path = xasprintf("%s" ACCT_INDEX_SUFFIX "/" SEAL_FILE, path);
    int seal = open(seal_path, O_RDWR | OPEN_FLAGS);
    struct statx before, after;
    bool sealing = seal >= 0 && examine(fd, &before);
    ssize_t written = write(fd, data, size);
    int failure = errno;
    if (sealing && written > 0 && date_apart(fd, &before) && examine(fd, &after)) {
        bool has_only_grown = after.stx_size == before.stx_size + (uint64_t)written;
        affix(seal, &after, has_only_grown ? generation_in(seal, &before) : 0); /* or else it stays broken */
    }
    closep(&seal);
    errno = failure;
    return written;
}
