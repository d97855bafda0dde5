import os
import time

import parsl
from parsl.executors import HighThroughputExecutor
from parsl.providers import GridEngineProvider


@parsl.python_app
def square(number):
    import os
    return number * number, os.environ["QUEUE"]


@parsl.bash_app
def broken():
    return "exit 3"


def last_state(provider, job):
    while not (status := provider.status([job])[0]).terminal:
        time.sleep(0.1)
    return status.state.name


if __name__ == "__main__":
    provider = GridEngineProvider(queue="all.q", worker_init=f"export PATH={os.environ['PATH']}")
    executor = HighThroughputExecutor(address="192.0.2.1", max_workers_per_node=1, provider=provider)
    with parsl.load(parsl.Config(executors=[executor])):
        print([app.result() for app in [square(number) for number in range(3)]])
        print("an app that fails:", broken().exception().exitcode)
        print("the block:", *(status.state.name for status in provider.status(list(provider.resources))))
        print("quick blocks:", {last_state(provider, provider.submit("true", 1)) for _ in range(10)})
        print("cancelled:", provider.cancel([provider.submit("sleep 1000", 1)]))
