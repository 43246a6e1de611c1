"""The numbers printed by Kumralbaş, Çavuş, Coşkun and Tümer, Evolving Systems (2023)."""

import math

EPISODES, MARKS, SEEDS = 3200, (200, 3200), 40
PROPOSED = ("aska", "askac")

# Tables 2 and 4, by world, measure and episode.
AGENTS = ("q-learning", "bc", "scc", "aska", "askac")
LEARNING = {
    ("two-rooms", "decisions", 200): (172.85, 97.55, 83.18, 8.53, 3.3),
    ("two-rooms", "decisions", 3200): (36.25, 25.4, 21.9, 8.45, 4.43),
    ("four-rooms", "decisions", 200): (357.98, 245.73, 305.68, 9.03, 4.1),
    ("four-rooms", "decisions", 3200): (47.45, 30.35, 32.63, 7.88, 3.75),
    ("six-rooms", "decisions", 200): (730.7, 636.43, 500.25, 72.8, 35.4),
    ("six-rooms", "decisions", 3200): (62.48, 42.63, 40.3, 16.1, 8.35),
    ("two-rooms", "steps", 200): (172.85, 115.65, 104.93, 34.73, 37.73),
    ("two-rooms", "steps", 3200): (36.25, 32.9, 33.55, 35.05, 35.58),
    ("four-rooms", "steps", 200): (357.98, 305.33, 361.48, 47.0, 51.75),
    ("four-rooms", "steps", 3200): (47.45, 46.55, 44.55, 43.48, 43.73),
    ("six-rooms", "steps", 200): (730.7, 754.05, 764.43, 186.68, 266.825),
    ("six-rooms", "steps", 3200): (62.48, 65.85, 62.98, 61.23, 60.68),
    ("taxi", "decisions", 200): (129.9, 56.88, 29.43, 10.43, 10.85),
    ("taxi", "decisions", 3200): (12.98, 8.93, 6.65, 5.75, 4.5),
    ("taxi", "steps", 200): (129.9, 60.33, 35.6, 20.4, 21.73),
    ("taxi", "steps", 3200): (12.98, 12.53, 12.03, 12.55, 13.3),
}

# Table 3, by world and measure. Success is in percent.
COLLISION_AGENTS = ("q-learning", "options", "mmsc", "aska", "askac")
COLLISION_WINDOW = (9001, 10_000)
COLLISIONS = {
    ("collision-rooms", "decisions"): (12.67, 11.25, 7.44, 5.96, 2.75),
    ("collision-rooms", "success"): (81.23, 67.97, 89.99, 99.99, 99.99),
    ("collision-obstacles", "decisions"): (12.75, 12.54, 12.75, 4.63, 3.83),
    ("collision-obstacles", "success"): (98.10, 45.49, 98.10, 99.99, 99.99),
    ("collision-open", "decisions"): (12.69, 6.49, 5.78, 5.43, 3.64),
    ("collision-open", "success"): (92.60, 94.92, 91.22, 100.0, 99.99),
}

# Fig. 5, by ρ: the text says only whether there are fewer communities than rooms, or more.
COMMUNITIES = {0.05: ("< 6", 1, 5), 0.5: ("6", 6, 6), 1.0: ("> 6", 7, math.inf)}
# Fig. 16, by entropy threshold.
TREE_HEIGHTS = {0.5: 3, 0.8: 10}

# Fig. 17: the text gives the two ends of each curve.
ROBUSTNESS_EPISODES, ROBUSTNESS_SEEDS = 90_000, 50
RESOLUTIONS = tuple(twentieths / 20 for twentieths in range(1, 21))
ROBUSTNESS = {
    ("decisions", 0.05): {"aska": 2.12, "askac": 1.1},
    ("decisions", 1.0): {"aska": 5.3, "askac": 1.88},
    ("reward", 0.05): {"aska": 800.01, "askac": 890.91},
    ("reward", 1.0): {"aska": 570.79, "askac": 820.01},
}
