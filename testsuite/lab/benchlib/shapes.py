"""The workload `shapes`: requests whose cost can grow faster than their size. The header of `bench` has the rules."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from . import gridengine
from .process import as_user, await_exit, await_true, check, now, own_cpu_seconds, run
from .strain import TURNS, prepare_turns, take_turns
from .workloads import Row

MOST_GROWTH, MOST_TURN_SECONDS, MOST_MEMORY_BYTES = 20, 0.1, 150e6
LEAST_BYTES = 4096  # less than this counts as this much in a ratio
LIMIT = 300  # seconds for one step
QUIET_SECONDS, QUIET_CPU_SECONDS = 1.2, 0.003  # qmaster is idle after that long with no more CPU time than this
CPU, WRITTEN, TURN, MEMORY = "CPU", "written", "longest turn", "peak memory"
SHAPES = {}  # name: (function, size)


def shape(size):
    """The function sets up, does its work within cluster.measured(), and then checks the listings."""
    def register(function):
        SHAPES[function.__name__.replace("_", "-")] = function, size
    return register


def number_in(path, key):
    return int(re.search(rf"^{key}:\s*(\d+)", Path(path).read_text(), re.M)[1])


class Cluster:
    """Nothing runs in it until use_real_hosts() or simulate()."""

    def __init__(self, start):
        self.system = start(slots=16)
        self.has_real_hosts = False
        self.figures = self.master = self.stored = None  # from measured()
        run("qmod", "-d", "all.q")
        # Periodic passes would add a cost that goes with the time taken.
        gridengine.edit("-ssconf", "-Msconf", "scheduler", {"schedule_interval": "1:0:0"})

    def use_real_hosts(self):
        self.has_real_hosts = True
        run("qmod", "-e", "all.q")

    def simulate(self, count):
        hosts = [f"sim{number + 1}" for number in range(count)]
        gridengine.edit("-sconf", "-Mconf", "global", {"qmaster_params": "SIMULATE_EXECDS=true"})
        gridengine.load("-Ahgrp", "sim", f"group_name @sim\nhostlist {' '.join(hosts)}\n")
        gridengine.edit("-sq all.q", "-Aq", "sim.q", {"qname": "sim.q", "hostlist": "@sim"})
        return hosts

    def submit(self, *options, command="/bin/true"):
        with as_user("alice"):
            return self.system.submit(command, options=options)

    @staticmethod
    def await_idle(pid):
        """It may go on working after it has answered."""
        began = since = now()
        mark = own_cpu_seconds(pid)
        while now() - since < QUIET_SECONDS:
            check("qmaster falls idle in time", now() - began < LIMIT, True)
            time.sleep(0.05)
            if (used := own_cpu_seconds(pid)) - mark > QUIET_CPU_SECONDS:
                since, mark = now(), used

    @contextlib.contextmanager
    def measured(self):
        """The block gets a new qmaster, since a stop writes out the pages of the spool that the set-up changed."""
        pid = self.system.master_pid()
        peak = number_in(f"/proc/{pid}/status", "VmHWM")
        os.kill(pid, signal.SIGTERM)
        check("qmaster stopped", await_exit(pid, LIMIT), True)
        master = subprocess.Popen(["env", "SGE_ND=1", *prepare_turns(), "sge_qmaster"],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        await_true(lambda left: run("qconf", "-sh", limit=left), LIMIT)
        if self.has_real_hosts:
            await_true(lambda left: self.system.slots("all.q", left)["available"] == 32, LIMIT)
        self.await_idle(master.pid)
        check("turns.c is loaded", f"{TURNS}.so" in Path(f"/proc/{master.pid}/maps").read_text(), True)
        take_turns()
        io = f"/proc/{master.pid}/io"
        cpu, written = own_cpu_seconds(master.pid), number_in(io, "wchar")

        yield

        self.await_idle(master.pid)
        cpu = own_cpu_seconds(master.pid) - cpu
        self.figures = {CPU: cpu, WRITTEN: number_in(io, "wchar") - written,
                        TURN: max([0.001] + [computing for _, computing in take_turns()]),
                        MEMORY: 1024 * max(peak, number_in(f"/proc/{master.pid}/status", "VmHWM"))}
        self.master, self.stored = master, number_in(io, "write_bytes")

    def finish(self):
        """Adds what a checkpoint or the stop has written since measured(), but not the answers to the checks."""
        io = f"/proc/{self.master.pid}/io"
        stored, written = number_in(io, "write_bytes"), number_in(io, "wchar")
        self.master.terminate()
        check("qmaster stopped", await_exit(self.master.pid, LIMIT), True)
        self.figures[WRITTEN] += stored - self.stored + number_in(io, "wchar") - written  # it is not reaped yet
        check("qmaster's exit status", self.master.wait(), 0)
        return self.figures


def alice(*argv, statuses=(0,)):
    with as_user("alice"):
        return run(*argv, limit=LIMIT, statuses=statuses).output


def copies(jobs, count):
    """Doubles them with qresub until there are that many."""
    jobs = list(jobs)
    while len(jobs) < count:
        new = re.findall(r"^Your job\S* (\d+)", alice("qresub", *jobs[:min(count - len(jobs), 10000)]), re.M)
        check("qresub made copies", bool(new), True)
        jobs += new
    return jobs


def listed(*options):
    """The job and the state of each line of alice's qstat."""
    return [tuple(line.split()[0:5:4]) for line in alice("qstat", *options).splitlines()[2:]]


def check_states(jobs, state, *options):
    """A job is named once for each line that it should have, and there are no other lines."""
    lines = listed(*options)
    check("lines listed", len(lines), len(jobs))
    check(f"they are the right ones, in state {state}", sorted(lines) == sorted((job, state) for job in jobs), True)


def predecessors(job):
    return len(re.search(r"^jid_predecessor_list: +(\S+)", alice("qstat", "-j", job), re.M)[1].split(","))


@shape(75000)
def array_with_holes(cluster, size):
    first = cluster.submit("-t", f"1-{size}")
    with cluster.measured():
        alice("qdel", first, "-t", f"1-{size}:2")
        second = cluster.submit("-t", f"1-{size}", "-hold_jid_ad", first)
    check_states([second] * (size // 2), "hqw", "-g", "d", "-s", "hd")


def check_chain(jobs):
    check_states(jobs[1:], "hqw", "-s", "hj")
    check("the last job has a predecessor", predecessors(jobs[-1]) > 0, True)


@shape(3000)
def one_name(cluster, size):
    with cluster.measured():
        jobs = [cluster.submit("-N", "x", "-hold_jid", "x") for _ in range(size)]
    check_chain(jobs)


@shape(3000)
def one_pattern(cluster, size):
    with cluster.measured():
        jobs = [cluster.submit("-N", f"x{number}", "-hold_jid", "x*") for number in range(size)]
    check_chain(jobs)


@shape(3000)
def one_array_name(cluster, size):
    with cluster.measured():
        jobs = [cluster.submit("-N", "x", "-t", "1-2", "-hold_jid_ad", "x") for _ in range(size)]
        for job in jobs[:size // 2]:
            alice("qdel", job)
    check_states(jobs[size // 2 + 1:], "hqw", "-s", "hd")


@shape(75000)
def hold_every_third(cluster, size):
    jobs = copies([cluster.submit("-t", f"1-{size}")], 100)
    with cluster.measured():
        alice("qhold", *(word for job in jobs for word in (job, "-t", f"1-{size}:3")))
    held = [line.split() for line in alice("qstat", "-s", "hu").splitlines()[2:]]
    check("arrays with those tasks held", sum(line[-1] == f"1-{size - (size - 1) % 3}:3" for line in held), len(jobs))


@shape(100000)
def alter_all(cluster, size):
    copies([cluster.submit()], size)
    with cluster.measured():
        alice("qalter", "-N", "altered", "-l", "h_rt=600", "-u", "alice")
    check("jobs with the new name", alice("qstat").count(" altered "), size)


@shape(50000)
def many_predecessors(cluster, size):
    copies([cluster.submit("-N", "early")], size)
    with cluster.measured():
        last = cluster.submit("-hold_jid", "early")
        check("predecessors", predecessors(last), size)
        alice("qdel", "early")
    check_states([last], "qw")


@shape(50000)
def many_successors(cluster, size):
    first = cluster.submit()
    jobs = copies([cluster.submit("-hold_jid", first)], size)
    check_states(jobs, "hqw", "-s", "hj")
    with cluster.measured():
        alice("qdel", first)
    check_states(jobs, "qw")


@shape(2000)
def verify_all(cluster, size):
    cluster.simulate(100)
    jobs = copies([cluster.submit("-l", "arch=none")], size)
    with cluster.measured():
        answer = alice("qalter", "-w", "p", *jobs, statuses=(0, 1))
    check("verdicts", answer.count("verification: no suitable queues"), size)


@shape(10000)
def unknown_names(cluster, size):
    jobs = copies([cluster.submit()], size)
    names = [f"unknown{number}" for number in range(size // 10)]
    with cluster.measured():
        jobs.append(cluster.submit("-hold_jid", ",".join(names)))
        answers = [alice(*command, ",".join(names), statuses=(1,)) for command in (["qdel"], ["qstat", "-j"])]
    for answer in answers:
        check("names reported as unknown", len(set(re.findall(r"unknown\d+", answer))), len(names))
    check_states(jobs, "qw")


@shape(2000)
def missing_log_folder(cluster, size):
    cluster.use_real_hosts()
    job = cluster.submit("-h", "-t", f"1-{size}", "-o", "/srv/home/alice/missing/log")
    with cluster.measured():
        alice("qrls", job)
        cluster.await_idle(cluster.system.master_pid())  # asking meanwhile would cost it more than the work
        await_true(lambda left: {state for _, state in listed()} == {"Eqw"}, LIMIT)
    check_states([job] * size, "Eqw", "-g", "d")


@shape(75000)
def array_given_up(cluster, size):
    cluster.use_real_hosts()
    first = cluster.submit("-h", command="/bin/false")
    array = cluster.submit("-t", f"1-{size}", "-hold_jid_ok", first)
    with cluster.measured():
        alice("qrls", first)
        await_true(lambda left: not listed(), LIMIT)
    check("tasks that ended well", cluster.system.succeeded(array, LIMIT), 0)  # qacct fails if it has no record


@shape(100000)
def release_every_second(cluster, size):
    jobs = copies([cluster.submit()], size)
    alice("qhold", "-u", "alice")
    with cluster.measured():
        alice("qrls", *jobs[::2])
    check_states(jobs[1::2], "hqw", "-s", "h")
    check("jobs listed", len(listed()), size)


def change_configuration(cluster):
    """Ten changes each to a queue, a host and the scheduler, on 100 hosts with 100 jobs that wait."""
    copies([cluster.submit("-l", "arch=none")], 100)
    with cluster.measured():
        for number in range(1, 11):
            run("qconf", "-mattr", "queue", "seq_no", number, "sim.q", limit=LIMIT)
            run("qconf", "-mattr", "exechost", "complex_values", f"slots={number}", "sim1", limit=LIMIT)
            gridengine.edit("-ssconf", "-Msconf", "scheduler", {"maxujobs": 100 * number})
    for shown, line in ("-sq sim.q", "seq_no +10"), ("-se sim1", "slots=10"), ("-ssconf", "maxujobs +1000"):
        check(f"qconf {shown} has the change", bool(re.search(line, run("qconf", *shown.split()).output)), True)


@shape(20000)
def long_access_list(cluster, size):
    cluster.simulate(100)
    users = ",".join([*(f"user{number}" for number in range(size - 1)), "alice"])
    gridengine.load("-Au", "many", f"name many\ntype ACL\nfshare 0\noticket 0\nentries {users}\n")
    run("qconf", "-mattr", "queue", "user_lists", "many", "sim.q", limit=LIMIT)
    change_configuration(cluster)


@shape(500)
def many_quota_rules(cluster, size):
    cluster.simulate(100)
    gridengine.load("-Arqs", "quotas", "".join(
        f"{{\nname set{number}\ndescription NONE\nenabled TRUE\n"
        f"limit users user{number} hosts {{@sim}} to slots=4\n}}\n" for number in range(size)))
    change_configuration(cluster)
    check("quotas", len(run("qconf", "-srqsl").output.split()), size)


@shape(500)
def many_complexes(cluster, size):
    cluster.simulate(100)
    with cluster.measured():
        for urgency in 0, 7:  # adds them, and then changes each
            gridengine.edit("-sc", "-Mc", "complexes",
                            {f"thing{number}": f"th{number} INT <= YES YES 0 {urgency}" for number in range(size)})
    check("complexes changed", len(re.findall(r"^thing\d+ .* 7 *$", run("qconf", "-sc").output, re.M)), size)


@shape(1000)
def change_each_host(cluster, size):
    hosts = cluster.simulate(size)
    with cluster.measured():
        for host in hosts:
            run("qconf", "-mattr", "exechost", "complex_values", "h_vmem=64G", host, limit=LIMIT)
    check("hosts changed", run("qhost", "-F", "h_vmem", limit=LIMIT).output.count("h_vmem=64.000G"), size)


@shape(10000)
def explain_all(cluster, size):
    cluster.simulate(size // 20)
    copies([cluster.submit("-l", f"arch=none{number}") for number in range(10)], size)
    with cluster.measured():
        answer = alice("qstat", "-why", "*")
    check("jobs explained", len(re.findall(r"^Job \d+ .*\n(?:  .*\n)*?  .*arch", answer, re.M)), size)


def measure_shape(start, sizes, name, divisor):
    function, size = SHAPES[name]
    cluster = Cluster(start)
    function(cluster, size // sizes.shrink // divisor)
    for what, value in cluster.finish().items():
        Row(what, "s" if what in (CPU, TURN) else "B").put(value)


def judged(name, small, large):
    """The figures of the large size, each with what it misses."""
    for tenth, figure in zip(small, large):
        what, value = figure["label"], figure["value"]
        if what in (CPU, WRITTEN):
            growth = value / max(tenth["value"], LEAST_BYTES if what == WRITTEN else 0)
            figure["growth"] = growth
            missed = growth > MOST_GROWTH and f"over {MOST_GROWTH} times that of a tenth of the size"
        else:
            figure["value"] = value = max(value, tenth["value"])
            missed = (value > MOST_TURN_SECONDS and f"over {1000 * MOST_TURN_SECONDS:.0f} ms" if what == TURN else
                      value >= MOST_MEMORY_BYTES and f"not under {MOST_MEMORY_BYTES / 1e6:.0f} MB")
        yield figure | {"label": f"{name}: {what}", "missed": missed or None}
