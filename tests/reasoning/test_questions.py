"""One story, asked about in many ways."""

import pytest

from vqa import UsageError

ANSWERS = {
    # Things, people and places
    "What did she get out of the cupboard?": "paintbrush",
    "whats the kid eating": "apple",
    "WHO KICKED THE BALL": "boy",
    "By whom was the picture painted?": "woman",
    "What gets picked up?": "paintbrush",
    "Which fruit is eaten?": "apple",
    "What is under the bench?": "cat",
    "What is above the cat?": "bench",
    "What was in her hand at 0:15?": "paintbrush",
    "Where did she put the thing she took from the cabinet?": "desk",
    "Which room does the video start in?": "workshop",
    "Where is the boy at the end?": "garden",
    "Who didn't yawn?": "boy",
    "What did she open and then close?": "cabinet",
    # Yes and no
    "Did the lady shut the cupboard?": "yes",
    "Was the cabinet opened by the boy?": "no",
    "Is there an animal?": "yes",
    "Is there a dog?": "no",
    "Is there a red jar?": "yes",
    "Is there a green jar?": "no",
    "Is the cat in the workshop?": "no",
    "Is the cabinet open at 0:04?": "yes",
    "Is the cabinet open at 0:20?": "no",
    "Is the cabinet closed at 0:20?": "yes",
    "Did she paint for more than ten seconds?": "yes",
    "Did she paint for half a minute?": "no",
    "Did both people yawn?": "no",
    "Did she paint without yawning?": "yes",
    "Did the cat leave?": "no",
    "Did the boy never sit down?": "no",
    "Didn't she yawn?": "yes",
    "Did she hold a paintbrush but not an apple?": "yes",
    "Did anyone both paint and eat?": "no",
    "Did he neither paint nor yawn?": "yes",
    "Did she yawn twice?": "yes",
    "Did everyone yawn?": "no",
    "Was the woman there the whole time?": "yes",
    "Are two people ever there at the same time?": "yes",
    # Time
    "What did she do right after closing the cabinet?": "painting a picture",
    "What was the last thing the boy did?": "kicking a ball",
    "What is the second thing she does?": "taking a paintbrush",
    "What did she do between painting and yawning?": "putting down a paintbrush",
    "What was he holding when she first yawned?": "apple",
    "What happens between 10 and 15 seconds?": "painting a picture",
    "Did he eat before or after sitting down?": "after",
    "Did the boy eat before the woman painted?": "no",
    "Is the cat shown before or after the boy?": "after",
    "Was the boy there while she opened the cabinet?": "no",
    "When did she yawn for the second time?": "0:40.0 to 0:42.0",
    "When does the cat show up?": "0:44.0",
    "When does she stop painting?": "0:24.0",
    # Amounts and comparisons
    "How long did she paint?": "15 seconds",
    "How long after painting did she put down the paintbrush?": "1 second",
    "How many times does she yawn?": "2",
    "How many jars can be seen?": "2",
    "How many people are there at 0:10?": "1",
    "How many dogs are there?": "0",
    "Which took longer, painting or eating?": "painting",
    "Did he eat or sit for a shorter amount of time?": "eating",
    "Did she paint longer than he ate?": "yes",
    "Who appears first, the cat or the boy?": "boy",
    "Did he eat an apple or a banana?": "apple",
    "What did she do the longest?": "painting a picture",
    # Nested references
    "What did the person who sat on the stool kick?": "ball",
    "What did the one who ate the thing he held while the woman who painted yawned sit on?": "stool",
    "What did the boy eat while " + "sitting on the thing he sat on while " * 12 + "eating?": "apple",
    "Was a paintbrush the first thing she held?": "yes",
    "Is the person who painted the one who kicked the ball?": "no",
}
UNANSWERABLE = [
    "What did she do after she washed the car?",
    "What did the boy throw?",
    "When did the boy open the cabinet?",
    "How long did the dog sleep?",
    "Did she yawn before the boy painted?",
    "What was she holding at 5:00?",
    "Did anyone come in after 10 pm?",
    "What colour is the ball?",
    "Is the boy happy?",
    "Is there a purple cat?",
    "Did she paint quickly?",
    "Did she paint in January?",
    "What did she say?",
    "Why did she yawn?",
    "What is the capital of Peru?",
    "How many legs does a spider have?",
    "???",
    "can " * 140,
    "what " + "cup, " * 110,
]


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_answers(studio_library, question, expected):
    assert studio_library.ask("studio", question).answer == expected


@pytest.mark.parametrize("question", UNANSWERABLE)
def test_what_the_graph_cannot_support_is_null_with_a_reason(studio_library, question):
    answer = studio_library.ask("studio", question)
    assert (answer.answer, answer.evidence, bool(answer.reason)) == (None, [], True)


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("Which object was put down?", ["The apple.", "The paintbrush."], 1),
        ("What did the woman do with the cabinet?", ["Threw.", "Sat on.", "Closed."], 2),
        ("Which did she do first?", ["yawning", "painting a picture"], 1),
        ("Where does he kick the ball?", ["in the workshop", "in the yard"], 1),
        ("How many times did she yawn?", ["once", "twice", "three times"], 1),
        ("What did he eat?", ["a pizza", "none of the above"], 1),
        ("Is there a cat?", ["No", "Yes"], 1),
        ("What did he eat after he washed the car?", ["a pizza", "an apple"], 1),
    ],
)
def test_with_choices_the_answer_is_one_of_them(studio_library, question, choices, expected):
    assert studio_library.ask("studio", question, choices).answer == choices[expected]


def test_a_forced_guess_is_not_confident(studio_library):
    answer = studio_library.ask("studio", "What did the dog throw?", ["a sock", "a shoe"])
    assert answer.answer in ("a sock", "a shoe")
    assert answer.confidence <= 0.5


def test_evidence_is_best_first_and_includes_what_it_rests_on(studio_library):
    answer = studio_library.ask("studio", "What did she do after closing the cabinet?")
    assert [(item.start, item.end, item.label) for item in answer.evidence] == [
        (9, 24, "woman painting a picture"),
        (6, 8, "woman closing a cabinet"),
    ]


def test_a_window_clips_what_crosses_it(studio_library):
    assert studio_library.ask("studio", "How long did she paint?", start="0:20", end=30).answer == "4 seconds"
    assert studio_library.ask("studio", "Is there a cat?", end=30).answer == "no"


def test_the_explanation_has_levels_the_program_and_its_steps(studio_library):
    explained = studio_library.ask(
        "studio", "What did the boy eat after sitting on the stool?", explain=True
    ).explanation
    assert {("boy", "object"), ("eat", "action"), ("on", "relation"), ("after", "scene")} <= set(explained.tokens)
    assert "Relative(after, Event(sit" in explained.program
    assert any("eating an apple" in node for node in explained.steps[-1].nodes)


@pytest.mark.parametrize(
    "wrong",
    [
        {"question": " "},
        {"question": "a" * 601},
        {"start": 9, "end": 3},
        {"start": 99},
        {"end": "soon"},
        {"model": "oracle"},
    ],
)
def test_a_wrong_call_is_refused(studio_library, wrong):
    with pytest.raises(UsageError):
        studio_library.ask("studio", **({"question": "Who yawned?"} | wrong))


@pytest.mark.parametrize(
    "question",
    [
        "What happens in this video?",
        "what's going on",
        "Summarize the clip.",
        "Give me a timeline",
        "What does the video show?",
        "What is it about?",
    ],
)
def test_what_happens_is_a_short_timeline(studio_library, question):
    answer = studio_library.ask("studio", question)
    events = answer.answer.split("; ")
    assert events[0] == "0:01.0 woman opening a cabinet"
    assert events == sorted(events)
    assert "0:45.0 boy kicking a ball" in events
    assert len(events) == len(answer.evidence) == 8
