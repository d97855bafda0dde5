"""The work of some rows with the scheduler taken out, timed as those rows are."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from .process import await_true, repeat, run
from .workloads import MOST, WORKLOADS, Row, percentile

TASKS = 4000


def compile_as(name, source, *options):
    run("cc", "-O2", "-o", name, Path(__file__).with_name(source), *options)
    return Path(name).resolve()


def put_commands(sizes, kind, floor):
    for clients, label in (1, "1 client"), (8, "8 clients"):
        seconds, results = repeat(lambda: run(floor, "submit").seconds, MOST, sizes.seconds / 2, clients)
        Row(f"submit, {label}, {kind}", "/s").put(len(results) / seconds)
    Row(f"qstat -j, {kind}", "s").put(statistics.median(run(floor, "query").seconds for _ in range(9)))
    times = [run(floor, "wait").seconds for _ in range(200)]
    Row(f"turnaround, {kind}", "s").put(statistics.median(times), f"p95 {1000 * percentile(times, 0.95):.2f} ms")


def in_new_spool(program, *arguments):
    with tempfile.TemporaryDirectory(dir=".") as directory:
        return float(subprocess.run([program, *map(str, arguments)], cwd=directory, check=True,
                                    stdout=subprocess.PIPE).stdout)


def floors(start, sizes):
    os.chdir("/srv/lab")
    floor = compile_as("floor", "floor.c")
    server = subprocess.Popen([floor, "serve"])
    await_true(lambda left: run(floor, "query"), 60)
    put_commands(sizes, "dynamic", floor)
    put_commands(sizes, "static", compile_as("static-floor", "floor.c", "-static"))
    server.terminate()
    for kind in "bare", "shepherded":
        Row(f"tasks, {kind}", "/s").put(TASKS / run(floor, kind, TASKS).seconds)
    for count in 16 * sizes.hosts, 160 * sizes.hosts:  # once: a virtual machine's pages are cheaper when used again
        Row(f"memory alone: {count} runs", "s").put(run(floor, "memory", count).seconds)
    spool = compile_as("floor_spool", "floor_spool.c", "-ldb-5.3")
    for verb, count in (("fill", 16 * sizes.hosts), ("fill", 160 * sizes.hosts), ("delete", sizes.jobs),
                        ("restart", sizes.jobs)):
        Row(f"Berkeley DB alone: {verb} {count}", "s").put(
            statistics.median(in_new_spool(spool, verb, count) for _ in range(5)))


WORKLOADS["floors"] = (floors, ("machine",), [()])
