import pytest

from vqa import InputError
from vqa.language.labels import Slot, read_label
from vqa.language.lexicon import NOUNS, kinds
from vqa.vocabulary.terms import builtin_vocabulary, digest, load_vocabulary


def test_a_users_file_adds_to_the_builtin_words(tmp_path):
    path = tmp_path / "words.toml"
    path.write_text('objects = ["Anvil"]\nactions = ["{oiling,lifting} a anvil"]\n[relations]\n"leaning on" = ["seat"]')
    words = load_vocabulary(path)
    assert words.objects == (*builtin_vocabulary().objects, "anvil")
    assert words.actions[-2:] == ("oiling an anvil", "lifting an anvil")
    assert words.predicates_for("anvil") == ["holding", "touching"]
    assert "leaning on" in words.predicates_for("sofa")
    assert digest(words) != digest(builtin_vocabulary())


@pytest.mark.parametrize("text", ["objets = []", "objects = [1]", "objects = [", f'actions = ["{"{a,b}" * 30}"]'])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "words.toml").write_text(text)
    with pytest.raises(InputError, match=r"words\.toml"):
        load_vocabulary(tmp_path / "words.toml")


def test_the_lexicon_knows_every_builtin_object():
    assert set(builtin_vocabulary().objects) <= set(NOUNS)
    assert {"sofa", "seat", "furniture"} == kinds("Couches")


@pytest.mark.parametrize(
    ("label", "senses", "slots"),
    [
        ("putting a cup/glass on a table", {"put"}, [("", ("cup", "glass")), ("on", ("table",))]),
        ("switching off the light", {"turn off"}, [("", ("light",))]),
        ("washing and drying a cup", {"wash", "dry"}, [("", ("cup",))]),
        ("in_front_of", {"be"}, [("in front of", ())]),
    ],
)
def test_labels_are_read_into_a_verb_and_slots(label, senses, slots):
    assert (read_label(label).senses, read_label(label).slots) == (
        senses,
        tuple(Slot(*slot) for slot in slots),
    )
