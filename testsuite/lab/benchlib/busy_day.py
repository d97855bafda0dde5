"""Everything at once, on real hosts: a seeded trace that offers a fifth more work than the slots can do."""

import os
import random
import time
import urllib.request
from pathlib import Path

from . import gridengine
from .process import as_user, check, cpu_seconds, now, run
from .strain import add_share_tree, add_users, in_background
from .workloads import GRID_ENGINES, WORKLOADS, Row

SLOTS, LICENCES, SEED = 256, 24, 1
WARM_UP_SECONDS, SCRAPE_SECONDS, CHANGE_SECONDS = 10, 15, 60


def trace(users, seconds):
    """Yields when each job comes, its owner, its options and its tasks. Two seconds' work is there at the start."""
    chance, offered = random.Random(SEED), 0
    weights = [1 / rank for rank in range(1, len(users) + 1)]  # a few users submit most
    while (due := offered / (1.2 * SLOTS) - 2) < seconds:
        options, tasks, width = ["-l", f"h_rt={chance.choice((30, 60, 300))}"], None, 1
        kind = chance.random()
        if kind < 0.2:
            tasks = chance.randint(10, 40)
        elif kind < 0.25:
            width = chance.choice((4, 8, 16))
            options += ["-R", "y", "-pe", "wide", width]
        elif kind < 0.4:
            options += ["-l", "licence=1"]
        yield due, chance.choices(users, weights)[0], options, tasks
        offered += (tasks or 1) * width


def configure():
    add_share_tree()
    gridengine.edit("-ssconf", "-Msconf", "scheduler", {"max_reservation": 8})
    gridengine.edit("-sc", "-Mc", "complexes", {"licence": "lic INT <= YES YES 0 0"})
    run("qconf", "-mattr", "exechost", "complex_values", f"licence={LICENCES}", "global")
    gridengine.add_parallel_environment("wide", "$pe_slots", "FALSE")
    run("qconf", "-aattr", "queue", "pe_list", "wide", "all.q")
    gridengine.load("-Arqs", "quotas", "".join(
        f"{{\nname {name}\ndescription NONE\nenabled TRUE\nlimit users {{*}} to {limit}\n}}\n"
        for name, limit in (("slots", f"slots={SLOTS // 4}"), ("licences", f"licence={LICENCES // 4}"))))


def scraper():
    """For Grid Engine, what its exporters run."""
    if os.environ["LAB_KIND"] == "reference":
        return lambda: (run("qstat", "-f", "-xml", "-u", "*"), run("qhost", "-xml"))
    run("sge_webd")
    request = urllib.request.Request("http://127.0.0.1:9464/metrics", headers={
        "Authorization": "Bearer " + run("qmon", "-token", "-read-only").output.strip()})
    return lambda: check("metrics", b"sge_" in urllib.request.urlopen(request).read(), True)


def changes():
    while True:
        time.sleep(CHANGE_SECONDS)
        yield run("qconf", "-mattr", "exechost", "complex_values", f"licence={LICENCES + 4}", "global")
        time.sleep(CHANGE_SECONDS)
        yield run("qconf", "-mattr", "queue", "h_rt", "3600", "all.q")


def slot_seconds(since, until):
    """Each task counts as the one second that it sleeps, so all that is spent around it counts as idle."""
    with open(Path(os.environ["SGE_ROOT"], "default/common/accounting")) as file:
        records = [row for row in (line.split(":") for line in file) if len(row) > 35]
    check("tasks that failed", sum(row[11:13] != ["0", "0"] for row in records), 0)
    return sum(int(row[34]) for row in records if since <= int(row[10]) < until)


def busy_day(start, sizes):
    system = start(slots=SLOTS // 2)
    users, seconds = add_users(1000), 25 * sizes.seconds
    configure()
    scrape, change, master = scraper(), changes(), system.master_pid()
    with in_background(lambda: (time.sleep(SCRAPE_SECONDS), scrape())), in_background(lambda: next(change)):
        began, since, used = now(), int(time.time()) + WARM_UP_SECONDS, cpu_seconds(master)
        for due, user, options, tasks in trace(users, WARM_UP_SECONDS + seconds):
            if now() - began > WARM_UP_SECONDS + seconds:  # it has not kept up
                break
            time.sleep(max(0, began + due - now()))
            with as_user(user):
                system.submit("/bin/sleep", "1", options=options, tasks=tasks)
        Row("master CPU", "%").put(100 * (cpu_seconds(master) - used) / (now() - began))
        time.sleep(3)  # Grid Engine's accounting lags
    busy = 100 * slot_seconds(since, since + seconds) / (SLOTS * seconds)
    row = Row(f"idle share of {SLOTS} slots", "%")
    if os.environ["LAB_KIND"] == "reference":
        row.put(100 - busy)
    else:
        row.put_at_most(100 - busy, 10)


WORKLOADS["busy-day"] = (busy_day, GRID_ENGINES, [()])
