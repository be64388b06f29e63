"""Your agent: three tools, a loop around the model, and the guards that make it safe to run.

docs/lab.md walks you through it; `npm run grade` tells you what is next.
"""


def run_agent(task: str) -> str:
    raise NotImplementedError("TODO (step 1): give the model the task and the tools")


if __name__ == "__main__":
    print(run_agent("Read each source file, and say in ABOUT.md what it is for."))
