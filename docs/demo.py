"""Builds the examples as a static site of replay pages: python -m docs.demo FOLDER"""

import sys
from pathlib import Path

from jinja2 import Template

import askac_core as askac
from askac_core.figures.words import counted
from askac_core.session.recipes import examples
from askac_core.web import places
from askac_core.web.replay.page import replay_html

STORY = "one-community-a-room"
INDEX = Template(
    """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ASKAC Workbench</title>
<link rel="icon" href="data:,">
<style>{{ styles | safe }}
:root { color-scheme: light dark; }
main { display: grid; gap: 14px; max-width: 1100px; margin: 5vh auto; padding: 16px; }
main { font-size: 15px; }
h1 { font-size: 30px; } h2 { font-size: 16px; } .button { min-height: 32px; height: auto; }
.button { white-space: normal; }
.cards { display: grid; gap: 12px; }
.cards { grid-template-columns: repeat(auto-fill, minmax(min(320px, 100%), 1fr)); }
.panel { gap: 8px; padding: 16px; } .panel p { flex: 1; color: var(--muted); }
</style>
<main>
<h1>Watch an agent discover skills</h1>
<p>An agent explores a world, finds its rooms in the graph of its own moves, learns a skill to each
door, and joins skills into longer ones. These are recorded runs of the ASKAC Workbench. Each is one
file that you can save, and that needs no server.</p>
<p><a class="button primary" href="story.html">Start the guided story</a></p>
<div class="cards">
{% for stem, example in examples.items() %}
<section class="panel">
<h2>{{ example.name }}</h2>
<p>{{ example.description }}</p>
<div class="row wrap">
<a class="button" href="{{ stem }}.html">Open</a>
{% if example.against %}
<a class="button" href="{{ stem }}-beside.html">Beside “{{ examples[example.against].name }}”</a>
{% endif %}
</div>
</section>
{% endfor %}
</div>
</main>
""",
    autoescape=True,
)


def guided(session: askac.Session) -> askac.Session:
    """A copy of a finished run, with a bookmark for each stage of the method."""
    story, episodes = session.copy(), session.history.episodes
    first, last = episodes[0], episodes[-1]
    tallest = max(session.couplings, key=lambda coupling: len(coupling.skills))
    divided = [event for event in session.events if event.kind == "communities"]
    chapters = {
        0: "The agent starts with no map, and does not know where the goal is. "
        "Press Play to watch, or go from chapter to chapter.",
        first["step"] // 2: "It explores. Each place that it visits becomes a node, and each move "
        "an edge.",
        first["step"]: f"Its first episode took {first['steps']:,} steps. Closely linked nodes now "
        "form communities. The ringed nodes on their borders are subgoals, and each gets a skill.",
        divided[-1].step: "The communities have followed the growing graph, and change no more "
        "after this. Click a skill in the tree to see where it starts and how it moves.",
        session.couplings[0].step: "The first coupling. Here one skill is nearly certain to follow "
        "another, so the two become a complex. The inspector holds the evidence.",
        tallest.step: f"Complexes couple again, and the tree grows. This one runs "
        f"{len(tallest.skills)} skills on one decision.",
        last["step"] - last["steps"]: f"The last episode takes {last['steps']} steps and "
        f"{counted(last['decisions'], 'decision')}. Press Play, and watch the running branch of "
        "the tree.",
    }
    for step, text in chapters.items():
        story.seek(int(step))
        story.bookmark(text)
    story.seek(0)
    story.recording.name = "How skills are discovered"
    return story


def build(folder: Path) -> None:
    known, sessions = examples(), {}
    for stem, example in known.items():
        sessions[stem] = askac.Session(example.recipe)
        sessions[stem].recording.name = example.name
        sessions[stem].run()
    pages = {stem: [session] for stem, session in sessions.items()}
    pages["story"] = [guided(sessions[STORY])]
    for stem, example in known.items():
        if example.against:
            pages[f"{stem}-beside"] = [sessions[stem], sessions[example.against]]
    folder.mkdir(parents=True, exist_ok=True)
    for stem, shown in pages.items():
        (folder / f"{stem}.html").write_text(replay_html(shown), "utf-8")
    styles = (places.ASSETS / "base.css").read_text("utf-8")
    (folder / "index.html").write_text(INDEX.render(examples=known, styles=styles), "utf-8")


if __name__ == "__main__":
    build(site := Path(sys.argv[1]))
    print(f"The demo is at {(site / 'index.html').absolute().as_uri()}")
