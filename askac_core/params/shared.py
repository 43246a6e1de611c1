"""Parameters of a run, of learning, of skills and of coupling."""

from typing import Literal

from askac_core.params.setting import Group, setting

# fmt: off


class RunParams(Group):
    agent: str = setting(
        "askac", "Which agent learns.",
        group="run", live=False)
    preset: Literal["default", "paper"] = setting(
        "default", "Start from our defaults or from the parameters printed in the paper.",
        group="run", live=False)
    episodes: int = setting(
        200, "How many episodes to run.",
        group="run", ge=1, le=1_000_000)
    seed: int = setting(
        0, "The same seed and parameters give the same run.",
        group="run", live=False, ge=0, le=2**32 - 1)
    max_steps: int = setting(
        10_000, "An episode is cut off after this many steps.",
        group="run", automatic=True, ge=1, le=1_000_000_000)
    budget: int = setting(
        0, "End each task after this many steps, however many episodes they make; 0 is no limit.",
        group="run", live=False, ge=0, le=1_000_000_000_000)
    test_every: int = setting(
        0, "After every so many steps, a copy of the agent runs one greedy episode; 0 is never.",
        group="run", live=False, ge=0, le=1_000_000_000_000)
    slip: float = setting(
        0.0, "The chance that a move on a grid goes in another direction.",
        group="grid", live=False, ge=0, le=1)


class LearningParams(Group):
    gamma: float = setting(
        0.99, "Discount: what a reward one step later is worth now.",
        group="learning", symbol="γ", automatic=True, gt=0, le=1)
    alpha: float = setting(
        0.05, "Learning rate: how far one update moves a value.",
        group="learning", symbol="α", automatic=True, gt=0, le=1)
    epsilon: float = setting(
        0.2, "The chance of a random choice at a decision, in the first episode.",
        group="learning", symbol="ε", automatic=True, ge=0, le=1)
    epsilon_decay: float = setting(
        0.9995, "ε is multiplied by this after each episode.",
        group="learning", automatic=True, gt=0, le=1)
    reward_scale: float = setting(
        1.0, "The best return to hope for. It sets optimism and the default temperature.",
        group="learning", live=False, automatic=True, gt=0, le=1_000_000_000)
    planning_steps: int = setting(
        10, "Backups on the learned model for each real step.",
        group="planning", ge=1, le=10_000)
    optimism_tries: int = setting(
        10, "Where moves are random, an action counts as promising until tried this often.",
        group="planning", live=False, ge=1, le=10_000)


class TabularParams(Group):
    frontier_episodes: int = setting(
        0, "For so many episodes, and until the first success, go to untried actions first.",
        group="tabular learning", automatic=True, ge=0, le=1_000_000)
    search_when_cut_off: bool = setting(
        False, "If an episode is cut off before a new goal is found, visit each state in turn.",
        group="tabular learning", live=False, automatic=True)
    alpha_random: float = setting(
        1.0, "α is at most this once a move or a reward has turned out to be random.",
        group="tabular learning", automatic=True, gt=0, le=1)
    epsilon_decay_random: float = setting(
        0.0, "From then on, epsilon_decay is at least this.",
        group="tabular learning", automatic=True, ge=0, le=1)


class SkillParams(Group):
    rho: float = setting(
        1.0, "Resolution: higher values split the graph into more and smaller communities.",
        group="communities", symbol="ρ", gt=0, le=100)
    detector: str = setting(
        "dynamo", "What finds the communities.",
        group="methods", live=False, automatic=True)
    subgoal_rule: str = setting(
        "borders", "What turns communities into subgoals and initiation sets.",
        group="methods", live=False, automatic=True)
    discovery: str = setting(
        "none", "A method that returns options. With one, the subgoal rule is `goal` by default.",
        group="options", live=False, automatic=True)
    goal_skill: bool = setting(
        True, "Have a skill to the goal, once that has been reached.",
        group="goal skill", live=False)
    skills: str = setting(
        "", "Saved skills to start with, beside those that the agent finds.",
        group="given skills", live=False)
    discount: Literal["step", "decision"] = setting(
        "step", "Discount once for each step of a skill (Eq. 3), or once for each decision.",
        group="skills", live=False)
    skill_reward: Literal["sum", "last"] = setting(
        "sum", "A skill is paid the discounted sum of its rewards (Eq. 3), or only the last one.",
        group="skills", live=False)
    subpolicy: Literal["solved", "trained"] = setting(
        "solved", "Solve a skill's task on the learned model, or train it there by Q-learning.",
        group="skills", live=False)
    subpolicy_episodes: int = setting(
        500, "Episodes of Q-learning for each trained subpolicy.",
        group="skills", ge=1, le=100_000)
    intra_option: bool = setting(
        False, "After each step, also update the action and every skill that would have taken it.",
        group="skills", automatic=True)
    intra_discount: Literal["same", "step"] = setting(
        "same", "Those updates discount as `discount` says, or once for each step regardless.",
        group="skills", live=False, before="step")
    prefer_longer: bool = setting(
        False, "Of equally good choices, take the longest instead of a random one.",
        group="skills", automatic=True)
    revalue_after: int = setting(
        0, "Look on the model for better chains of options after 1, 2, 4 … times so many episodes.",
        group="skills", automatic=True, ge=0, le=1_000_000)


class CouplingParams(Group):
    entropy_threshold: float = setting(
        0.8, "Skills couple at a state whose entropy is at most this. Higher values couple more.",
        group="coupling", symbol="H", ge=0, le=20)
    temperature: float = setting(
        0.085, "How evenly Eq. 6 spreads its probability. By default 0.085 × reward_scale.",
        group="coupling", symbol="τ", automatic=True, gt=0, le=1_000_000_000)
    normalised_entropy: bool = setting(
        False, "Divide each entropy by its largest possible value, so that it lies in [0, 1].",
        group="coupling")
    coupling_after: int = setting(
        10, "Coupling starts when this many episodes have ended.",
        group="coupling", ge=0, le=1_000_000)
    max_complexes: int = setting(
        500, "Nothing more is coupled while this many complexes are alive.",
        group="coupling", ge=0, le=10_000)
    criterion: str = setting(
        "entropy", "What decides that two skills are coupled.",
        group="coupling", live=False, automatic=True)
    complex_value: Literal["forecast", "update"] = setting(
        "forecast", "A new complex's Q: the model's forecast, or Algorithm 2's update with φ.",
        group="tabular coupling")
    phi: float = setting(
        0.05, "The step size of that update. At 0, a complex starts at its first part's Q.",
        group="tabular coupling", symbol="φ", ge=0, le=1)
    complex_lead: float = setting(
        0.0, "Where a new complex starts, its first part's Q is lowered by this many τ.",
        group="tabular coupling", automatic=True, ge=0, le=100)
    couple_actions: bool = setting(
        False, "Make each action an option of one step, so that actions are coupled too.",
        group="tabular coupling", live=False)


class TaskParams(Group):
    tasks: int = setting(
        0, "How many tasks to learn in turn, each for `episodes`. 0 is the world's own.",
        group="tasks", live=False, ge=0, le=10_000)
    task_pairs: str = setting(
        "", "Their starts and goals as states, such as 26>120 30>45. Else the seed draws them.",
        group="tasks", live=False)
    keep: Literal["skills", "nothing"] = setting(
        "skills", "What a new task keeps: the model, communities and skills, or nothing at all.",
        group="tasks")
    given_graph: bool = setting(
        False, "Tell the agent every move beforehand, but no reward and no goal.",
        group="tasks", live=False)
    explore_steps: int = setting(
        0, "Steps of wandering with no goal, before the first episode and not counted in it.",
        group="tasks", live=False, ge=0, le=1_000_000_000)
