"""Made-up rows in each data set's official layout."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from vqa import InputError, UsageError
from vqa.datasets.class_ids import STAR_ACTIONS

HEADER = "id,subject,scene,actions,length\n"


@pytest.fixture
def folder(tmp_path):
    files = {
        "Charades_v1_classes.txt": "c000 Opening a door\nc001 Someone is sneezing\n",
        "Charades_v1_mapping.txt": "c000 o001 v000\nc001 o000 v001\n",
        "Charades_v1_objectclasses.txt": "o000 None\no001 door\n",
        "Charades_v1_verbclasses.txt": "v000 open\nv001 sneeze\n",
        "Charades_v1_train.csv": HEADER
        + "AAAAA,S,Hallway (a passage),c000 1.00 4.00;c001 8.00 12.00;c001 6 5,10\nBBBBB,S,Other,,5\n",
        "fps.json": '{"AAAAA": 10, "BBBBB": 10}',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def dump(path, data):
    path.write_bytes(gzip.compress(pickle.dumps(data)) if path.suffix == ".gz" else pickle.dumps(data))
    return path


def star_file(folder, **situation):
    frames = {
        f"0000{n}0": {"rel_pairs": [["o000", "o026"]], "rel_labels": ["r019"], "actions": ["a007"]} for n in (2, 3)
    }
    frames["000060"] = {"actions": ["a023"], "bbox": [None], "bbox_labels": ["o017"]} | situation
    (folder / "star.json").write_text(json.dumps([{"video_id": "AAAAA", "end": 5, "situations": frames}]))
    return folder / "star.json"


def actions(library, name="AAAAA"):
    return [(a.label, a.verb, a.target, a.start, a.end) for a in library.graph(name).actions]


def links(scene):
    return {(link.subject, link.predicate, link.target) for link in scene.relations}


def test_charades_with_action_genome(library, folder):
    door = {
        "class": "door",
        "bbox": (10, 20, 40, 60),
        "visible": True,
        "attention_relationship": ["looking_at"],
    }
    door |= {"spatial_relationship": ["in_front_of"], "contacting_relationship": ["touching"]}
    genome = dump(folder / "objects.pkl.gz", {"AAAAA.mp4/000020.png": [door, {"class": "bag", "visible": False}]})
    dump(
        folder / "person_bbox.pkl",
        {"AAAAA.mp4/000020.png": {"bbox": np.array([[0, 0, 100, 50]]), "bbox_size": (200, 100)}},
    )
    report = library.import_charades(folder, action_genome=genome, fps=folder / "fps.json")
    assert (report.imported, report.errors, len(report.notes)) == (2, [], 1)
    assert "Charades_v1_train.csv:2" in report.notes[0]
    assert actions(library) == [("opening a door", "open", "door", 1, 4), ("sneezing", "sneeze", None, 8, 10)]
    [scene] = library.graph("AAAAA").scenes
    assert (scene.t, scene.label) == (2, "hallway")
    assert {item.entity: item.box for item in scene.objects} == {
        "person": (0, 0, 0.5, 0.5),
        "door": (0.05, 0.2, 0.25, 0.8),
    }
    assert links(scene) == {
        ("person", "looking at", "door"),
        ("person", "touching", "door"),
        ("door", "in front of", "person"),
    }
    assert library.ask("AAAAA", "What was the person behind?").answer == "door"
    with pytest.raises(UsageError, match="--fps"):
        library.import_charades(folder, action_genome=genome)


def test_a_bad_row_is_reported_with_its_line_and_the_rest_go_on(library, folder):
    rows = "A,S,,c999 1 2,9\nB,S,,c000 1 2,soon\nC,S\n,,,,\nGOOD,S,Kitchen,c000 1 2,9\n"
    (folder / "Charades_v1_train.csv").unlink()
    (folder / "Charades_v1_test.csv.gz").write_bytes(
        gzip.compress((HEADER + rows).replace("\n", "\r\n").encode("utf-8-sig"))
    )
    report = library.import_charades(folder)
    assert [error.split(": ")[0][-5:] for error in report.errors] == [".gz:2", ".gz:3", ".gz:4"]
    assert library.ask("GOOD", "Where is the person?").answer == "kitchen"


def test_data_sets_join_into_one_graph_and_each_replaces_only_its_own_part(any_library, folder):
    any_library.import_star(star_file(folder), fps=folder / "fps.json")
    assert actions(any_library) == [
        ("opening a door", "open", "door", 2, 3),
        ("taking a book", "take", "book", 6, 6),
    ]
    any_library.import_charades(folder)
    assert [(label, start) for label, _, _, start, _ in actions(any_library)] == [
        ("opening a door", 1),
        ("taking a book", 6),
        ("sneezing", 8),
    ]
    assert links(any_library.graph("AAAAA").scenes[0]) == {("person", "touching", "door")}
    any_library.import_star(star_file(folder, actions=[]), fps=folder / "fps.json")
    assert [label for label, *_ in actions(any_library)] == ["opening a door", "sneezing"]
    assert len(any_library.videos()) == 2


def test_star_names_an_unknown_id_and_a_file_without_graphs(library, folder):
    assert len(STAR_ACTIONS) == 111
    [error] = library.import_star(star_file(folder, actions=["a999"]), fps=folder / "fps.json").errors
    assert "question 1, frame 000060: 'a999'" in error
    (folder / "star.json").write_text('[{"video_id": "AAAAA", "end": 5}]')
    with pytest.raises(InputError, match="situations"):
        library.import_star(folder / "star.json", fps=folder / "fps.json")


@pytest.mark.parametrize("published", [True, False])
def test_agqa_in_both_layouts(library, tmp_path, published):
    frame = {"type": "frame", "secs": 2.0}
    blanket = {"type": "object", "class": "o4", "secs": 2.0, "prev": frame}
    frame["objects"] = linked = {"names": ["o4"], "vertices": [blanket]} if published else [blanket]
    action = {"phrase": "holding a blanket", "start": 1.0, "end": 3.0}
    action |= (
        {"type": "action", "object_id": "o4", "verb_id": "v008"}
        if published
        else {"type": "act", "subject": "o4", "verb": "v8"}
    )
    relations = {
        key: {"type": kind, "class": key, "secs": 2.0, "objects": linked}
        for key, kind in (("r22", "contact"), ("r7", "spatial"))
    }
    report = library.import_agqa(
        dump(tmp_path / "graphs.pkl", {"CCCCC": {"f": frame, "o": blanket, "a": action, **relations}})
    )
    assert report.errors == []
    assert actions(library, "CCCCC") == [("holding a blanket", "hold", "blanket", 1, 3)]
    assert links(library.graph("CCCCC").scenes[0]) == {
        ("person", "touching", "blanket"),
        ("blanket", "behind", "person"),
    }


def test_a_pickle_cannot_run_code(library, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(InputError, match="only plain data"):
        library.import_agqa(dump(tmp_path / "graphs.pkl", {"CCCCC": Touches()}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_a_csv_from_a_spreadsheet(library, folder, delimiter):
    rows = [["ID", "Actions", "Length"], ["AAAAA", "", "10,5"], ["", "", ""], ["Total", "", "10,5"]]
    (folder / "Charades_v1_train.csv").write_text("\r\n".join(map(delimiter.join, rows)), "utf-8-sig")
    assert not library.import_charades(folder).errors
    assert [(video.name, video.duration) for video in library.videos()] == [("AAAAA", 10.5)]
