"""Thousands of hosts with real connections, which the load generator makes."""

import os
import signal
import time
from pathlib import Path

from . import gridengine
from .process import as_user, await_exit, await_true, check, now, own_cpu_seconds, resident_bytes, run
from .strain import add_users, add_share_tree, prepare_turns, put_longest_turn, record_turns, take_turns
from .workloads import Row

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
    seconds, text = run(*(["on_host", host] if host != "master" else []), "qstat", "-g", "c", "-q", "sim.q", limit=120)
    row = text.splitlines()[-1].split()
    return seconds, int(row[2]), int(row[7])


def put_idle(system, sizes, state, empty):
    master = system.master_pid()
    time.sleep(2)
    take_turns()
    began, used = now(), own_cpu_seconds(master)
    time.sleep(8 * sizes.seconds)  # load_report_time
    Row(f"{state}: master CPU", "%").put_at_most(100 * (own_cpu_seconds(master) - used) / (now() - began), 20)
    Row(f"{state}: master RSS a host", "B").put_at_most((resident_bytes(master) - empty) / sizes.connected, 100000)
    put_longest_turn(state)


def put_return(label, slots, host, *command):
    take_turns()
    with Row(f"all back after a {label}", "s") as row:
        began = now()
        run(*command, limit=120)
        row.put_at_most(await_true(lambda left: summary(host)[1:] == (slots, 0), 120, began), 20)


def put_ends(sizes, accounting):
    """qstat asks five times a second meanwhile."""
    await_true(lambda left: accounting.count() > SLOTS * sizes.connected // 10, 120)
    take_turns()
    began, before, answers = now(), accounting.count(), []
    while now() - began < 4 * sizes.seconds:
        answers.append(summary()[0])
        time.sleep(0.2)
    Row("task ends", "/s").put_at_least((accounting.count() - before) / (now() - began), sizes.connected)
    Row("slowest qstat -g c meanwhile", "s").put_at_most(max(answers), 0.1)
    put_longest_turn("tasks end")


def connected(start, sizes):
    system = start(slots=16)
    record_turns(system)
    users, slots = add_users(USERS), SLOTS * sizes.connected
    add_share_tree()
    run("qmod", "-d", "all.q")
    empty = resident_bytes(system.master_pid())
    gridengine.load("-Ahgrp", "sim",
                    f"group_name @sim\nhostlist {' '.join(f'sim{n + 1}' for n in range(sizes.connected))}\n")
    gridengine.edit("-sq all.q", "-Aq", "sim.q", {"qname": "sim.q", "hostlist": "@sim", "slots": SLOTS})
    run(GENERATOR, sizes.connected)
    await_true(lambda left: summary()[1:] == (0, 0), 120)
    put_idle(system, sizes, "empty", empty)

    def submit_for_each(seconds, tasks):
        for number, user in enumerate(users):
            with as_user(user):
                system.submit("/bin/sleep", seconds(number), tasks=tasks)

    submit_for_each(lambda number: 50000, slots // USERS)
    await_true(lambda left: summary()[1] == slots, 300)
    put_longest_turn("filling")
    put_idle(system, sizes, "full", empty)

    master = system.master_pid()
    os.kill(master, signal.SIGKILL)
    await_exit(master, 60)
    time.sleep(sizes.seconds)  # by then the hosts call at their slowest pace
    put_return("restart", slots, "master", "sge_qmaster")
    master = system.master_pid()
    os.kill(master, signal.SIGSTOP)  # so it closes no connection
    put_return("failover", slots, "node1", "on_host", "node1", "sge_qmaster", "-takeover")
    os.kill(master, signal.SIGKILL)
    await_exit(master, 60)
    run("env", *prepare_turns(), "sge_qmaster", "-takeover", limit=120)
    await_true(lambda left: summary()[1:] == (slots, 0), 120)

    accounting = Accounting()
    check("runs that ended in the outages", accounting.count(), 0)
    run("qdel", "-u", "*", limit=600)
    await_true(lambda left: summary()[1] == 0, 300)
    deleted = len(accounting.tasks())
    check("records of the deleted tasks", deleted, slots)
    put_longest_turn("deleting all")

    # Full hosts, on which a task lasts 40 s on average, offer 1.6 ends a second each.
    accounting.count()
    accounting.records = 0
    submit_for_each(lambda number: 2 * sizes.seconds + number * 12 * sizes.seconds / USERS, 10 * slots // USERS)
    put_ends(sizes, accounting)
    ended = accounting.tasks()[deleted:]
    check("tasks that ended twice, or not well", len(ended) - len({task for task in ended if task[2:] == ("0", "0")}), 0)
