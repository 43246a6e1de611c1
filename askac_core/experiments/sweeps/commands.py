"""A plan as the words of `askac sweep`."""

import shlex

from askac_core.experiments.lists import joined_values
from askac_core.experiments.sweeps.plans import SweepPlan


def command_of(plan: SweepPlan) -> str:
    """The command line that asks for this sweep, but for --out and --plugin."""
    named = [world.words or [name] for name, world in plan.worlds.items()]
    words = ["askac", "sweep", *dict.fromkeys(word for words in named for word in words)]
    for name, choices in plan.methods.items():
        words += ["--method", f"{name}: {', '.join(f'{n}={v}' for n, v in choices.items())}"]
    if not plan.methods:
        words += ["--agent", joined_values(plan.axes["agent"])]
    words += ["--seeds", plan.seeds_argument]
    for name in plan.varied:
        words += ["--vary", f"{name}={joined_values(plan.axes[name])}"]
    for name, value in plan.fixed.items():
        words.append(
            f"--set={name}={value}" if "." in name else f"--{name.replace('_', '-')}={value}"
        )
    for first, last in plan.windows:
        words += ["--window", f"{first}-{last}"]
    return shlex.join(words)
