"""Seeded records with what qmaster writes of their grants, and every column of a report, worked out plainly.

bills.py write SEED COUNT DIRECTORY               writes accounting, accounting.jsonl, capacity and rates there
bills.py report SEED COUNT KEYS BEGIN END [HOST]  compares the JSON of qacct -report KEYS with all columns
"""
import collections
import datetime
import json
import math
import pathlib
import random
import sys
from fractions import Fraction

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "accounting"))
import records as classic  # noqa: E402

FIRST, RAISE, GROWTH = 1708300000, 1710000000, 1711000000
HOSTS = [f"node{number}" for number in range(1, 7)]
ENDS = {"completed": (0, 0, None), "errors": (0, 3, None), "timeout": (37, 137, "exceeded its limit h_rt=9"),
        "out_of_memory": (37, 137, "exceeded its limit h_vmem=1G"), "deleted": (100, 137, "deleted by root"),
        "lost": (19, 0, "its shepherd died"), "preempted": (25, 137, "pre-empted by 7")}


def price(resource, queue, host, time):
    if resource == "slots":
        return Fraction("0.0111") if queue == "low.q" else Fraction("0.0373" if time >= RAISE else "0.0291")
    return Fraction({"gpu": "2.4" if host == "node2" else "0.93", "vcs": "1.117", "h_vmem": "0.0031"}
                    .get(resource, 0))


def capacity(host, time):
    return 0 if host == "node6" and time < GROWTH else 64 if host == "node1" and time >= GROWTH else 32


def make_places(draw, start, end):
    places = []
    for host in draw.sample(HOSTS, draw.choice([1, 1, 1, 2, 3])):
        slots, change = draw.choice([1, 1, 2, 8]), draw.randint(start, end)
        resources = [{"name": "h_vmem", "booked": slots * draw.choice([0.5, 2, 3.25])}] * (draw.random() < 0.7)
        resources += [{"name": "mem_free", "requested": 99}, {"name": "m_mem_free", "booked": 0.25}] * bool(resources)
        resources += [{"name": "gpu", "booked": slots}] * (draw.random() < 0.2)
        resources += [{"name": "slots", "kept": 32 - slots}] * (draw.random() < 0.1)
        resources += [{"name": "vcs", "booked": 3, "until": change * 10 ** 6},
                      {"name": "vcs", "booked": 1, "from": change * 10 ** 6}] * (not places and draw.random() < 0.2)
        places.append({"qname": draw.choice(["all.q", "low.q"]), "hostname": host, "slots": slots,
                       "resources": resources})
    return places


def records(seed, count):
    draw = random.Random(seed)
    for number in range(1, count + 1):
        end = FIRST + number * 60 * 86400 // count
        start = end - int(10 ** draw.uniform(0.5, 5.3))
        places, outcome = make_places(draw, start, end), draw.choice([*ENDS, "completed", "completed"])
        slots, moments = sum(place["slots"] for place in places), sorted(draw.randint(start, end) for _ in range(4))
        eligible = start - draw.randrange(120)
        record = dict.fromkeys(classic.FIELDS, 0)
        record.update(
            qname=places[0]["qname"], hostname=places[0]["hostname"], owner=draw.choice(classic.OWNERS[:4]),
            group="lab", job_name="work", job_number=number, account="sge", start_time=start, end_time=end,
            submission_time=eligible - draw.randrange(8), failed=ENDS[outcome][0], exit_status=ENDS[outcome][1],
            ru_wallclock=end - start,
            project=draw.choice(["NONE", "ocean", "genome"]), department="physics", slots=slots, pe_taskid="NONE",
            granted_pe="mpi" if slots > 1 else "NONE", category="NONE", maxvmem=1 << 40, ru_maxrss=1024,
            cpu=draw.randrange(9 * (end - start) * slots) / 8, outcome=outcome, eligible=eligible,
            peak=draw.randrange(1 << 20, 1 << 32))
        record["own"] = {
            "granted": places, "run_id": number, "eligible_time": eligible * 10 ** 6, "end_reason": ENDS[outcome][2],
            "deleted_by": "root" if outcome == "deleted" else None,
            "limits": {"h_rt": 2 * (end - start) + draw.randrange(999)} if draw.random() < 0.6 else {},
            "suspensions": [{"from": moments[0] * 10 ** 6, "until": moments[1] * 10 ** 6},
                            {"from": moments[2] * 10 ** 6, "until": moments[3] * 10 ** 6, "lent": "vcs"}]
            * (draw.random() < 0.2)} | ({"summary": True} if draw.random() < 0.5 else {})
        yield record


def write(all_records, directory):
    folder = pathlib.Path(directory)
    with open(folder / "accounting", "w") as plain, open(folder / "accounting.jsonl", "w") as beside:
        for record in all_records:
            whole = json.loads(classic.line(record, "json")) | record["own"]
            whole["usage"]["eusage"]["maxrss"] = record["peak"]
            print(classic.line(record, "classic"), file=plain)
            print(json.dumps(whole), file=beside)
    (folder / "capacity").write_text("".join(
        f"{time} {host} slots={capacity(host, time)} all.q@=64 low.q@=64\n"
        for time in (FIRST, GROWTH) for host in HOSTS))
    (folder / "rates").write_text(
        f"slots 0.0291\nslots 0.0111 queues=low.q\nslots 0.0373 from={datetime.datetime.fromtimestamp(RAISE):%FT%T}\n"
        "gpu 2.4 hosts=node2\ngpu 0.93\nvcs 1.117\nmemory 0.0031\n")


def pieces(record, begin, end):
    """The times within which nothing changes."""
    cuts = {RAISE, FIRST, record["start_time"], record["end_time"], begin, end}
    for item in record["own"]["suspensions"] + record["own"]["granted"][0]["resources"]:
        cuts |= {item[key] // 10 ** 6 for key in ("from", "until") if key in item}
    day = datetime.datetime.fromtimestamp(record["start_time"]).replace(hour=0, minute=0, second=0)
    cuts |= {int((day + datetime.timedelta(days)).timestamp()) for days in range(5)}
    cuts = sorted(time for time in cuts if max(begin, record["start_time"]) <= time <= min(end, record["end_time"]))
    return zip(cuts, cuts[1:])


def holds_at(item, time):
    return item.get("from", 0) <= time * 10 ** 6 < item.get("until", math.inf)


def amounts(record, place, time):
    """For each hour."""
    own, wall, slots = record["own"], record["ru_wallclock"], place["slots"]
    pause = next((item for item in own["suspensions"] if holds_at(item, time)), None)
    held = {item["name"]: Fraction(item.get("booked", 0)) for item in place["resources"] if holds_at(item, time)}
    kept = sum(item.get("kept", 0) for item in place["resources"])
    share = slots / record["slots"] if own.get("summary") else place is own["granted"][0]
    awake = wall - sum(item["until"] - item["from"] for item in own["suspensions"]) // 10 ** 6
    paid = held | {"slots": 0 if pause else slots + kept} | ({"vcs": 0} if pause and "lent" in pause else {})
    return {"slot_hours": slots, "gpu_hours": held.get("gpu", 0), "vcs_hours": held.get("vcs", 0),
            "cpu_hours": record["cpu"] * share / wall, "suspended_hours": slots * bool(pause),
            "exclusive_hours": kept * (not pause), "mem_requested_hours": held.get("h_vmem", 0),
            "wasted_hours": max(0, awake * record["slots"] - record["cpu"]) / wall * slots / record["slots"],
            "mem_used_hours": record["peak"] * share / 2 ** 30, "in_use": paid["slots"] * (time >= FIRST),
            "used_of_asked": record["peak"] * share / 2 ** 30 * ("h_vmem" in held),
            "cost": sum(amount * price(name, place["qname"], place["hostname"], time) for name, amount in paid.items())}


def offered(key, begin, end, hosts):
    if "month" in key:
        first = datetime.datetime.strptime(key["month"], "%Y-%m")
        following = (first + datetime.timedelta(32)).replace(day=1)
        begin, end = max(begin, first.timestamp()), min(end, following.timestamp())
    spans = (max(begin, FIRST), min(end, GROWTH)), (max(begin, GROWTH), end)
    return sum(capacity(host, start) * max(0, stop - start) / 3600 for start, stop in spans for host in hosts
               if key.get("host", host) == host)


def figures(row, started, capacity_hours):
    def percent(part, whole):
        return 100 * part / whole if whole > 1e-9 else None
    limited = [record for record in started if record["own"]["limits"]]
    result = {name: value for name, value in row.items() if name.endswith("_hours")} | {
        "jobs": len(started), "failed": sum(record["outcome"] != "completed" for record in started), "running": 0,
        "cpu_eff": percent(row["cpu_hours"], row["slot_hours"] - row["suspended_hours"]), "cost": row["cost"],
        "mem_eff": percent(row["used_of_asked"], row["mem_requested_hours"]),
        "utilisation": percent(row["in_use"], capacity_hours),
        "time_eff": percent(sum(record["ru_wallclock"] for record in limited),
                            sum(record["own"]["limits"]["h_rt"] for record in limited))}
    result |= {name: sum(record["outcome"] == name for record in started) for name in ENDS}
    for name, since in ("wait", "submission_time"), ("eligible_wait", "eligible"):
        waits = sorted(record["start_time"] - record[since] for record in started)
        for rank, level in ("p50", 50), ("p90", 90), ("p99", 99), ("max", 100):
            result[f"{name}_{rank}"] = waits[math.ceil(len(waits) * level / 100) - 1] if waits else None
    return result


def report(all_records, keys, begin, end, only=None):
    keys, begin, end, hosts = keys.split(","), int(begin), int(end), [only] if only else HOSTS
    rows, started = collections.defaultdict(collections.Counter), collections.defaultdict(dict)
    for record in all_records:
        for start, stop in pieces(record, begin, end):
            for place in (place for place in record["own"]["granted"] if place["hostname"] in hosts):
                values = record | {"host": place["hostname"], "queue": place["qname"],
                                   "month": f"{datetime.datetime.fromtimestamp(start):%Y-%m}"}
                for key in tuple(values[name] for name in keys), ():
                    rows[key].update({name: Fraction(value) * (stop - start) / 3600 if name == "cost" else
                                      float(value) * (stop - start) / 3600
                                      for name, value in amounts(record, place, start).items()})
                    if start == record["start_time"]:
                        started[key][record["job_number"]] = record
    document = json.load(sys.stdin)
    got = {tuple(row.pop(name) for name in keys): row for row in document["report"]} | {(): document["total"]}
    wrong = [f"row {key}" for key in got.keys() ^ rows.keys()]
    for key in got.keys() & rows.keys():
        expected = figures(rows[key], started[key].values(), offered(dict(zip(keys, key)), begin, end, hosts))
        is_rounded_once = {"owner", "project", "month"} == set(keys) and key and begin < FIRST
        wrong += [f"column {name}" for name in got[key].keys() ^ expected.keys()]
        wrong += [f"{key} {name}: {got[key][name]} is not {value and float(value)}" for name, value in expected.items()
                  if (got[key][name] is None) != (value is None) or abs((got[key][name] or 0) - (value or 0)) > (
                      1e-3 if name != "cost" else 0.00501 if is_rounded_once else 0.1)]
    if sum(round(100 * row["cost"]) for row in document["report"]) != round(100 * document["total"]["cost"]):
        wrong.append("the rows do not add up")
    return wrong + [f"{document['judged_records']} are judged"] * bool(document["judged_records"])


def main(verb, seed, count, *rest):
    chosen = records(int(seed), int(count))
    if verb == "write":
        write(chosen, *rest)
    else:
        print("\n".join(report(chosen, *rest)[:5]) or "agrees")


if __name__ == "__main__":
    main(*sys.argv[1:])
