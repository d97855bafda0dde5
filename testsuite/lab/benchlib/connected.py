"""Thousands of hosts with real connections, which the load generator makes."""

import os
import signal
import statistics
import time
from pathlib import Path

from . import gridengine
from .process import as_user, await_exit, await_true, check, now, own_cpu_seconds, resident_bytes, run
from .strain import OURS, add_share_tree, add_users, put_longest_turn, record_turns, take_turns
from .workloads import WORKLOADS, Row

GENERATOR = Path(__file__).resolve().parents[3] / "build/testsuite/bench/load_generator"
SLOTS, USERS = 64, 100


class Accounting:
    """Counts the records as the file grows."""

    def __init__(self):
        self.path, self.place, self.records = Path(os.environ["SGE_ROOT"], "default/common/accounting"), 0, 0

    def count(self):
        if self.path.exists():
            with open(self.path, "rb") as file:
                file.seek(self.place)
                self.records += file.read().count(b"\n")
                self.place = file.tell()
        return self.records

    def tasks(self):
        """Job, task, failure and exit status of each record."""
        with open(self.path) as file:
            return [(row[5], row[35], row[11], row[12]) for row in (line.split(":") for line in file) if len(row) > 35]


def summary(host="master"):
    """The seconds that qstat -g c took, and the slots that are used and that lie on unreachable hosts."""
    seconds, text = run(*(["on_host", host] if host != "master" else []), "qstat", "-g", "c", limit=120)
    row = text.splitlines()[-1].split()
    return seconds, int(row[2]), int(row[7])


def put_idle(system, sizes, state):
    master = system.master_pid()
    time.sleep(2)
    take_turns()
    began, used = now(), own_cpu_seconds(master)
    time.sleep(8 * sizes.seconds)  # load_report_time
    Row(f"{state}: master CPU", "%").put_at_most(100 * (own_cpu_seconds(master) - used) / (now() - began), 20)
    put_longest_turn(state)


def put_return(label, slots, host, *command):
    with Row(f"all back after a {label}", "s") as row:
        began = now()
        run(*command, limit=120)
        row.put_at_most(await_true(lambda left: summary(host)[1:] == (slots, 0), 120, began), 20)


def connect_hosts(start, sizes):
    """Returns the system, a function that submits an array for each user, and qmaster's memory without the hosts."""
    system = start(slots=16)
    record_turns(system)
    users = add_users(USERS)
    add_share_tree()
    run("qmod", "-d", "all.q")
    empty = resident_bytes(system.master_pid())
    gridengine.load("-Ahgrp", "sim",
                    f"group_name @sim\nhostlist {' '.join(f'sim{n + 1}' for n in range(sizes.connected))}\n")
    gridengine.edit("-sq all.q", "-Aq", "sim.q", {"qname": "sim.q", "hostlist": "@sim", "slots": SLOTS})
    run(GENERATOR, sizes.connected)
    await_true(lambda left: summary()[1:] == (0, 0), 120)

    def submit_for_each(seconds, tasks):
        for number, user in enumerate(users):
            with as_user(user):
                system.submit("/bin/sleep", seconds(number), tasks=tasks // USERS)

    return system, submit_for_each, empty


def connected(start, sizes):
    system, submit_for_each, empty = connect_hosts(start, sizes)
    slots = SLOTS * sizes.connected
    put_idle(system, sizes, "empty")
    idle = resident_bytes(system.master_pid())
    Row("master RSS a host", "B").put_at_most((idle - empty) / sizes.connected, 100000)
    submit_for_each(lambda number: 50000, slots)
    await_true(lambda left: summary()[1] == slots, 300)
    put_longest_turn("filling")
    put_idle(system, sizes, "full")
    Row("master RSS a running task", "B").put((resident_bytes(system.master_pid()) - idle) / slots)

    master = system.master_pid()
    os.kill(master, signal.SIGKILL)
    await_exit(master, 60)
    time.sleep(sizes.seconds)  # by then the hosts call at their slowest pace
    put_return("restart", slots, "master", "sge_qmaster")
    os.kill(system.master_pid(), signal.SIGSTOP)  # so it closes no connection
    put_return("failover", slots, "node1", "on_host", "node1", "sge_qmaster", "-takeover")
    check("runs that ended in the outages", Accounting().count(), 0)


def task_ends(start, sizes):
    """The hosts are full, and tasks last 10 to 70 s. So they offer up to 1.6 ends a second each."""
    _, submit_for_each, _ = connect_hosts(start, sizes)
    slots, accounting = SLOTS * sizes.connected, Accounting()
    submit_for_each(lambda number: sizes.seconds * (2 + 12 * number / USERS), 10 * slots)
    await_true(lambda left: accounting.count() > slots // 4, 120)
    take_turns()
    began, before, answers = now(), accounting.count(), []
    while now() - began < 6 * sizes.seconds:
        answers.append(summary()[0])
        time.sleep(0.2)
    Row("task ends", "/s").put_at_least((accounting.count() - before) / (now() - began), sizes.connected)
    Row("slowest qstat -g c meanwhile", "s").put_at_most(
        max(answers), 0.1, f"the median of {len(answers)} is {1000 * statistics.median(answers):.0f} ms")
    put_longest_turn("tasks end")
    ended = accounting.tasks()
    check("tasks that ended once, and well", len({task for task in ended if task[2:] == ("0", "0")}), len(ended))
    run("qdel", "-u", "*", limit=600)
    await_true(lambda left: summary()[1] == 0, 300)
    put_longest_turn("deleting all")


WORKLOADS.update({"connected": (connected, OURS, [()]), "task-ends": (task_ends, OURS, [()])})
