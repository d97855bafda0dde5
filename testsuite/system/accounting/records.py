"""Seeded random accounting records in each format, and their totals and reports, worked out plainly.

records.py write SEED COUNT classic|univa|json
records.py totals SEED COUNT OPTION...      compares the output of qacct OPTION... on standard input
records.py report SEED COUNT KEYS [BEGIN END]    compares that of qacct -report KEYS -fmt json
"""
import collections
import datetime
import json
import math
import random
import sys

FIELDS = """qname hostname group owner job_name job_number account priority submission_time start_time end_time failed
    exit_status ru_wallclock ru_utime ru_stime ru_maxrss ru_ixrss ru_ismrss ru_idrss ru_isrss ru_minflt ru_majflt
    ru_nswap ru_inblock ru_oublock ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw project department granted_pe
    slots task_number cpu mem io category iow pe_taskid maxvmem arid ar_submission_time""".split()
TIMES = "submission_time start_time end_time ar_submission_time".split()
SUMS = "ru_wallclock ru_utime ru_stime cpu mem io iow".split()
OPTIONS = {"-h": "hostname", "-q": "qname", "-g": "group", "-o": "owner", "-P": "project", "-D": "department",
           "-pe": "granted_pe", "-slots": "slots", "-ar": "arid", "-A": "account"}
KEYS = {"queue": "qname", "host": "hostname", "pe": "granted_pe", "name": "job_name"}
OWNERS = "alice bob carol dmitri eve farid grace hiro ingrid a_rather_long_name".split()
FIRST = 1708300000  # 2024-02-18: a leap day and a change of the clocks follow


def records(seed, count):
    """Fractions are eighths, so that sums are exact in any arithmetic."""
    draw = random.Random(seed).random

    def below(bound):
        return int(draw() * bound)

    def skewed(items):
        return items[int(draw() * draw() * len(items))]

    for number in range(1, count + 1):
        end = FIRST + number * 60 * 86400 // count
        wall, slots, gpus = below(10 ** (1 + draw() * 4.4)), skewed([1, 1, 2, 4, 16, 128]), below(20) // 17 * below(5)
        gibibytes, never = skewed([2, 0, 4, 16]), below(40) == 0
        wall *= not never
        record = dict.fromkeys(FIELDS, 0)
        record.update(
            qname=skewed(["all.q", "long.q", "gpu.q"]), hostname=f"node{1 + below(12)}",
            group=skewed(["lab", "staff"]), owner=skewed(OWNERS), job_name=f"step{below(9)}",
            job_number=number if below(10) else 1 + below(number), account=skewed(["sge", "grant7"]),
            submission_time=end - wall - below(10 ** (draw() * 5.2)), start_time=0 if never else end - wall,
            end_time=0 if never else end, failed=26 * never, exit_status=below(15) // 14, ru_wallclock=wall,
            project=skewed(["NONE", "genome", "ocean", "quantum"]), department=skewed(["biology", "physics"]),
            granted_pe="NONE" if slots == 1 else skewed(["smp", "mpi"]), slots=slots, task_number=below(3),
            pe_taskid="1.node1" if slots > 1 and below(8) == 0 else "NONE", arid=skewed([0, 0, 0, 0, 7, 1234567]),
            maxvmem=below((gibibytes or 1) * slots << 30), ru_maxrss=below(1 << 20),
            category="-l h_rt=900" + f",gpu={gpus}" * bool(gpus) + f",h_vmem={gibibytes}G" * bool(gibibytes))
        record.update({name: below(8 * wall * slots) / 8 for name in SUMS[1:]}, gpus=gpus, asked=gibibytes << 30)
        yield record


def line(record, form):
    scale = {"classic": 1, "univa": 1000, "json": 1000000}[form]
    values = {name: record[name] * scale if name in TIMES else record[name] for name in FIELDS}
    if form == "json":
        usage = {"rusage": {name: values.pop(name) for name in FIELDS if name.startswith("ru_")},
                 "eusage": {name: values.pop(name) for name in ("cpu", "mem", "io", "iow", "maxvmem")},
                 "gpu": {"mem": 5}}
        return json.dumps({name: value for name, value in values.items() if value != "NONE"} | {"usage": usage})
    decimals = 3 if form == "univa" else 6
    words = [f"{value:.{decimals}f}" if isinstance(value, float) else str(value) for value in values.values()]
    return ":".join(words + ["NONE", "NONE", "0", "0", "login1", "NONE", "qsub job.sh", "1.500"] * (form == "univa"))


def totals(all_records, options):
    fields = [field for option, field in OPTIONS.items() if option in options]
    sums = collections.defaultdict(lambda: [0] * len(SUMS))
    for record in all_records:
        row = sums[tuple(record[field] for field in fields)]
        row[:] = [value + record[name] for value, name in zip(row, SUMS)]
    expected = [[*map(str, key), str(row[0])] + [f"{value:.3f}" for value in row[1:]]
                for key, row in sorted(sums.items())]
    got = [text.split() for text in sys.stdin.read().split("=\n")[1].splitlines()]
    return [f"{a} is not {b}" for a, b in zip(got + [None], expected + [None]) if a != b]


def parts(record, begin, end):
    """The seconds of a run on each local day within the period."""
    start = record["start_time"] or record["submission_time"]
    stop = start + record["ru_wallclock"]
    day = datetime.date.fromtimestamp(start)
    while True:
        first, last = (datetime.datetime.combine(day + datetime.timedelta(n), datetime.time()).timestamp()
                       for n in (0, 1))
        seconds, starts = min(last, stop, end) - max(first, start, begin), max(first, begin) <= start < min(last, end)
        if seconds > 0 or starts:
            yield day.isoformat(), seconds, starts
        if last >= stop:
            return
        day += datetime.timedelta(1)


def report(all_records, keys, begin=0, end=1 << 32):
    rows, waits = collections.defaultdict(collections.Counter), collections.defaultdict(list)
    for record in all_records:
        is_job, wall = record["pe_taskid"] == "NONE", record["ru_wallclock"]
        for day, seconds, starts in parts(record, int(begin), int(end)):
            key = tuple(str({"day": day, "month": day[:7], **record}[KEYS.get(name, name)]) for name in keys.split(","))
            rows[key].update(
                jobs=is_job and starts, failed=is_job and starts and bool(record["failed"] or record["exit_status"]),
                slot_hours=is_job * seconds * record["slots"] / 3600,
                gpu_hours=is_job * seconds * record["gpus"] / 3600,
                cpu_hours=record["cpu"] * (seconds / wall if wall else 1) / 3600,
                used=bool(record["asked"]) * record["ru_maxrss"] * 1024 * seconds,
                asked=is_job * record["asked"] * record["slots"] * seconds)
            if is_job and starts and record["start_time"]:
                waits[key].append(record["start_time"] - record["submission_time"])
    got = {tuple(row[name] for name in keys.split(",")): row for row in json.load(sys.stdin)["report"]}
    wrong = [f"row {key}" for key in got.keys() ^ rows.keys()]
    for key in got.keys() & rows.keys():
        row, ranked = rows[key], sorted(waits[key])
        figures = {name: (row[name], 2e-6) for name in ("jobs", "failed", "slot_hours", "gpu_hours", "cpu_hours")}
        figures["mem_eff"] = (100 * row["used"] / row["asked"] if row["asked"] else None, 1e-3)
        figures["cpu_eff"] = (100 * row["cpu_hours"] / row["slot_hours"] if row["slot_hours"] else None, 1e-3)
        figures["wait_max"] = (ranked[-1] if ranked else None, 0)
        for percent in 50, 90, 99:
            exact = ranked[math.ceil(len(ranked) * percent / 100) - 1] if ranked else None
            figures[f"wait_p{percent}"] = (exact, exact / 64 if ranked and exact >= 128 else 0)
        wrong += [f"{key} {name}: {got[key][name]} is not {value}" for name, (value, slack) in figures.items()
                  if got[key][name] != value
                  and (None in (value, got[key][name]) or abs(got[key][name] - value) > slack)]
    return wrong


def main(verb, seed, count, *rest):
    chosen = records(int(seed), int(count))
    if verb == "write":
        sys.stdout.writelines(line(record, rest[0]) + "\n" for record in chosen)
    else:
        wrong = totals(chosen, rest) if verb == "totals" else report(chosen, *rest)
        print("\n".join(wrong[:5]) or "agrees")


if __name__ == "__main__":
    main(*sys.argv[1:])
