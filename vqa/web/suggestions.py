"""Questions that suit one video's graph."""

from vqa.graph import EventGraph
from vqa.language.labels import alternatives
from vqa.language.lexicon import is_animate, kinds

_MOST = 6


def suggest(graph: EventGraph) -> list[str]:
    best = sorted(graph.actions, key=lambda action: -action.score)[:3]
    deeds = [_plain(action.label) for action in sorted(best, key=lambda action: action.start)]
    entities = sorted(graph.entities, key=lambda entity: -entity.score * ((entity.end or 0) - (entity.start or 0)))
    things = [entity for entity in entities if not is_animate(entity.label)]
    has_words = bool(graph.speech or graph.screen_text)
    questions = ["What is this about?"] if has_words else ["What happens in this video?"] * bool(graph.actions)
    questions += ["What is said first?"] * bool(graph.speech) + ["What text is on screen?"] * bool(graph.screen_text)
    if deeds:
        questions += [f"When is someone {deeds[-1]}?", f"Who is {deeds[0]}?"]
    if len(set(deeds)) > 1:
        questions.append(f"What happens after {deeds[0]}?")
    questions += [f"What colour is the {_plain(thing.label)}?" for thing in things if thing.colour][:1]
    questions += ["Where does this take place?"] * any(scene.label for scene in graph.scenes)
    questions += ["How many people are there?"] * any("person" in kinds(entity.label) for entity in entities)
    questions += [f"When is the {_plain(thing.label)} visible?" for thing in things[:2]]
    return list(dict.fromkeys(questions))[:_MOST]


def _plain(label: str) -> str:
    return " ".join(next(iter(alternatives(word)), word) for word in label.split())
