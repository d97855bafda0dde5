import os

from nipype import Function, Node, Workflow


def square(number):
    return number * number


def note(number, path):
    import os
    with open(path, "w") as file:
        print(100 // number, os.environ["QUEUE"], file=file)


def run(name, number, plugin):
    first, second = Node(Function(function=square), "square"), Node(Function(function=note), "note")
    first.inputs.number, second.inputs.path = number, os.path.abspath(f"{name}/total")
    workflow = Workflow(name, base_dir=os.getcwd())
    workflow.config["execution"] = {"poll_sleep_duration": 0.2}
    workflow.connect(first, "out", second, "number")
    workflow.run(plugin, {"qsub_args": "-q all.q", "qstat_cached_executable": "qstat"})


with open("said", "w") as said:
    run("jobs", 5, "SGE")
    print(open("jobs/total").read(), end="", file=said)
    try:
        run("broken", 0, "SGE")
    except RuntimeError as error:
        print("a node that fails:", "ZeroDivisionError" in str(error), file=said)
    run("graph", 2, "SGEGraph")
