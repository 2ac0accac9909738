"""Small exact graphs for tests."""

from vqa.graph import Action, Entity, EventGraph, Object, Relation, Scene, Video
from vqa.graph.validate import complete
from vqa.reasoning.facts import Facts
from vqa.reasoning.neural.outline import Outline
from vqa.reasoning.neural.sample import make_sample


def story(name, duration, entities, actions=(), relations=(), places=(), recorded_at=None):
    """Entities are id -> label, or (label, start, end). Relations and places end with their start and end."""
    lives = {key: (value, 0, duration) if isinstance(value, str) else value for key, value in entities.items()}
    scenes = [
        Scene(
            t,
            next((label for label, start, end in places if start <= t < end), None),
            [Object(key) for key, (_, start, end) in lives.items() if start <= t < end],
            [Relation(*link) for *link, start, end in relations if start <= t < end],
        )
        for t in (second + 0.5 for second in range(duration))
    ]
    return EventGraph(
        video=Video(name, duration, recorded_at=recorded_at),
        entities=[Entity(key, label) for key, (label, _, _) in lives.items()],
        actions=[Action(label, verb, start, end, agent, target) for label, verb, agent, target, start, end in actions],
        scenes=scenes,
    )


def studio(name="studio"):
    """A woman paints; a boy comes in and eats; they move to the garden, where a cat turns up."""
    return story(
        name,
        50,
        {
            "woman": "woman",
            "boy": ("boy", 20, 50),
            "cabinet": ("cabinet", 0, 38),
            "brush": ("paintbrush", 0, 38),
            "jar1": ("red jar", 0, 38),
            "jar2": ("blue jar", 0, 38),
            "desk": ("desk", 0, 38),
            "picture": ("picture", 0, 38),
            "stool": ("stool", 0, 38),
            "apple": ("apple", 20, 38),
            "bench": ("bench", 38, 50),
            "ball": ("ball", 38, 50),
            "cat": ("cat", 44, 50),
        },
        [
            ("opening a cabinet", "open", "woman", "cabinet", 1, 3),
            ("taking a paintbrush", "take", "woman", "brush", 3, 5),
            ("closing a cabinet", "close", "woman", "cabinet", 6, 8),
            ("painting a picture", "paint", "woman", "picture", 9, 24),
            ("putting down a paintbrush", "put", "woman", "brush", 25, 27),
            ("yawning", "yawn", "woman", None, 29, 31),
            ("yawning", "yawn", "woman", None, 40, 42),
            ("sitting on a stool", "sit", "boy", "stool", 22, 36),
            ("eating an apple", "eat", "boy", "apple", 28, 34),
            ("kicking a ball", "kick", "boy", "ball", 45, 48),
        ],
        [
            ("woman", "touching", "cabinet", 1, 8),
            ("woman", "holding", "brush", 4, 26),
            ("brush", "on", "desk", 27, 38),
            ("boy", "sitting on", "stool", 22, 36),
            ("boy", "holding", "apple", 27, 35),
            ("cat", "under", "bench", 44, 50),
        ],
        [("workshop", 0, 38), ("garden", 38, 50)],
    )


def sample_of(graph, question, choices, config):
    return make_sample(Outline(Facts(complete(graph))), question, choices, config)
