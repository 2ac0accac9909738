"""Talks as exact graphs."""

from vqa.graph import Entity, EventGraph, ScreenText, Shot, Sound, Speech, Video

POTTERY = [
    ("Clay for Beginners", ["Studio 12"], ["Hello, my name is Tomas, and I have thrown pots for nine years."]),
    ("Costs", ["Wheel: $400", "Glaze: $15"], ["I would not buy an old kiln, because the wiring is often unsafe."]),
    (
        "Drying",
        ["Mugs: 3 days", "Bowls: 5 days"],
        ["Cover the bowl with plastic.", "My own shelves are in the cellar."],
    ),
    ("Firing", ["Next firing: 4 March"], ["We fire the pots on Saturday.", "Bring an apron and a banana."]),
]


def talk(slides=POTTERY, name="pottery", language="en"):
    """Each slide is up for ten seconds, and each sentence takes three."""
    speech, text, shots = [], [], []
    for number, (title, lines, sentences) in enumerate(slides):
        span = {"start": 10.0 * number, "end": 10.0 * number + 10}
        text.append(ScreenText(title, (0.05, 0.05, 0.6, 0.18), **span))
        text += [ScreenText(line, (0.1, 0.3 + 0.1 * n, 0.5, 0.36 + 0.1 * n), **span) for n, line in enumerate(lines)]
        starts = (span["start"] + 1 + 4 * n for n in range(len(sentences)))
        speech += [Speech(said, language, 0.95, start=t, end=t + 3) for said, t in zip(sentences, starts, strict=True)]
        shots.append(Shot(f"Text on screen: {title}", number, **span))
    sounds = [Sound(0.99, start=line.start, end=line.end) for line in speech]
    signals = {"shots": shots, "speech": speech, "sounds": sounds, "screen_text": text}
    return EventGraph(
        video=Video(name, 10.0 * len(slides)), signals={key: nodes for key, nodes in signals.items() if nodes}
    )


def narrated(graph, *sentences):
    """Adds (start, end, text) sentences to another graph."""
    graph.signals["speech"] = [Speech(text, "en", start=start, end=end) for start, end, text in sentences]
    return graph


def shop():
    """Signs among people."""
    lines = [
        ("OPEN 24 HOURS", (0.6, 0.1, 0.9, 0.2)),
        ("TV9", (0.02, 0.9, 0.1, 0.97)),
        ("Beware of the dog", (0.1, 0.4, 0.4, 0.45)),
    ]
    text = [ScreenText(line, box, start=0, end=6) for line, box in lines]
    return EventGraph(video=Video("shop", 6), entities=[Entity("a", "person")], signals={"screen_text": text})
