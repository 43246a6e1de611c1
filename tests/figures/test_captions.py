import networkx as nx

from askac_core.agents.recipe import Recipe
from askac_core.figures.captions import described, parameters_phrase


def test_parameters_are_called_default_only_if_they_are():
    def phrase(**choices):
        return parameters_phrase(Recipe.make("two-rooms", **choices))

    assert phrase(seed=3, episodes=7) == "default parameters"
    assert phrase(alpha=0.123) == "default parameters, but α = 0.123"
    assert (
        phrase(preset="paper", entropy_threshold=3) == "the paper's parameters, but threshold = 3"
    )


def test_a_condition_in_words():
    condition = {"world": "maze", "agent": "askac", "rho": 0.1 + 0.2, "my_rule.k": 8, "x": True}
    assert described(condition) == "maze, ASKAC, ρ = 0.3, my_rule.k = 8, x = true"


def test_listed_tasks_are_told_by_the_users_names():
    recipe = Recipe.make(nx.path_graph("abc"), tasks=[("a", "c"), ("c", "b")])
    assert parameters_phrase(recipe) == "default parameters, but tasks = a → c and c → b"
