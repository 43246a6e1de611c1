"""The glossary and the keys."""

from typing import Any

from dash import html

from askac_core.web.components import dialog

_GLOSSARY = {
    "Episode": "One attempt, from the start until the goal, a failure or the step limit.",
    "Decision": "A choice of an action, a skill or a complex. Fewer decisions for the same steps "
    "mean a better hierarchy.",
    "Community": "States that have many edges among themselves and few to the rest, such as a "
    "room. DynaMo updates them as the graph grows.",
    "ρ (resolution)": "Higher values give more and smaller communities.",
    "Modularity": "How well the communities fit the graph. Higher is better.",
    "Subgoal": "A state on the border of a community. Subgoals far from any doorway show that "
    "rooms have been cut up: oversegmentation.",
    "Skill": "A learned way to a subgoal, or to any of several ends, taken in one decision.",
    "Initiation set": "The states where a skill or a complex can start.",
    "Q": "The return that the agent expects after a choice.",
    "Entropy (H)": "How unsure the agent is about which skill will follow the one that it takes "
    "here. At 0 it is certain.",
    "Coupling": "Where the entropy is at most the threshold, the likeliest pair is joined.",
    "Complex": "Two skills or complexes, run one after the other. It is dropped when a part is.",
    "Option": "A skill or a complex. They are numbered o0, o1, … as they are made.",
    "Task": "A start and a goal. Skills are carried over to the next task, and values are not.",
}
_KEYS = {
    "Space": "Play or pause",
    "← →": "Step back or forward",
    "1 … 5": "Step by action, decision, episode, community change or coupling",
    "Home End": "The start, or the furthest moment reached",
    "− +": "Slower or faster",
    "Shift+arrows": "Choose the next state on the map",
    "B": "Bookmark this moment",
    "F": "Fit the map",
    "Esc": "Drop the preview and the choice",
    "?": "This help",
}
_ONLY_LIVE = ("B", "Shift+arrows")


def help_dialog(read_only: bool = False) -> Any:
    def listing(title: str, entries: dict[str, str], term: Any) -> html.Div:
        rows = [[html.Dt(term(name)), html.Dd(text)] for name, text in entries.items()]
        return html.Div([html.H3(title), html.Dl([cell for row in rows for cell in row])])

    keys = {key: text for key, text in _KEYS.items() if not (read_only and key in _ONLY_LIVE)}
    columns = [listing("Glossary", _GLOSSARY, str), listing("Keys", keys, html.Kbd)]
    return dialog("live-help", "Help", html.Div(columns, className="help"))
