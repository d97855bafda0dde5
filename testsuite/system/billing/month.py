"""month.py ACCOUNTING STATEMENTS...: the folders' CSV files and pages against each other, and against a plain sum."""
import csv
import pathlib
import re
import sys
from decimal import Decimal

MARCH, RAISE, APRIL = 1709251200, 1710460800, 1711929600


def exact(line):
    fields = line.split(":")
    start, end, slots = max(MARCH, int(fields[9])), min(APRIL, int(fields[10])), int(fields[34])
    asked = {name: int(value) for name, value in re.findall(r"(gpu|h_vmem)=(\d+)", fields[39])}
    each = Decimal("1.37") * asked.get("gpu", 0) + Decimal("0.0031") * asked.get("h_vmem", 0)
    return slots * (max(0, min(end, RAISE) - start) * (each + Decimal("0.0213")) +
                    max(0, end - max(start, RAISE)) * (each + Decimal("0.0277"))) / 3600


def main(accounting, *folders):
    plain = sum(exact(line) for line in open(accounting) if line[0] != "#")
    for folder in folders:
        total = 0
        for path in pathlib.Path(folder).glob("*.csv"):
            rows, page = list(csv.DictReader(open(path))), path.with_suffix(".html").read_text()
            cost = sum(Decimal(row["cost"]) for row in rows)
            assert page.count(f">{cost:,}<") >= 3, f"{path}: the page does not have {cost} in its head and both tables"
            assert any(row["kind"] == "waste" for row in rows) == ("wasted most" in page), path
            total += cost
        assert abs(total - plain) < Decimal("0.06"), f"{folder}: {total} is not {plain}"
        print(total)


if __name__ == "__main__":
    main(*sys.argv[1:])
