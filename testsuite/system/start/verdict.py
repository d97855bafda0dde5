"""verdict.py RESULT: the stage, the blame and the start of a packed run_report."""
import sys

START, FAILED, BLAME = 2, 4, 16
data = open(sys.argv[1], 'rb')


def number(size):
    return int.from_bytes(data.read(size), 'big')


def value():
    """As much of msgpack as a report has. Only numbers and maps are kept."""
    code = number(1)
    if code < 0x80:
        return code
    if code < 0x90 or code == 0xde:
        return dict((value(), value()) for _ in range(number(2) if code == 0xde else code - 0x80))
    if 0xa0 <= code < 0xc0:
        return data.read(code - 0xa0)
    if code in (0xc4, 0xc5, 0xd9, 0xda):
        return data.read(number(1 if code in (0xc4, 0xd9) else 2))
    return number({0xc2: 0, 0xc3: 0, 0xcb: 8, 0xcc: 1, 0xcd: 2, 0xce: 4, 0xcf: 8}[code])


report = value()
print(report.get(FAILED, 0), ['by stage', 'job', 'host', 'job on host'][report.get(BLAME, 0)],
      'started' if report.get(START) else 'not started', sep=', ')
