"""The two models' settings. The defaults are the small preset, which trains on two cores."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Size = Annotated[int, Meta(ge=1, le=4096)]
Count = Annotated[int, Meta(ge=1, le=200)]
Level = Literal["object", "relation", "scene", "action"]

LEVELS: tuple[Level, ...] = ("object", "relation", "scene", "action")
OBJECT, RELATION, SCENE, ACTION = range(1, 5)  # 0 is for words of no level


class _Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="model"):
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    label_encoder: str = "Xenova/all-MiniLM-L6-v2"
    visual_encoder: str | None = None  # the model behind the visual features, which training fills in
    visual_width: Annotated[int, Meta(ge=0, le=8192)] = 0
    width: Size = 96
    heads: Count = 4
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    label_dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.1  # of whole labels and feature vectors
    word_links: bool = True  # tell each node which words of the question and of an answer name it
    objects: Count = 3  # per frame
    relations: Count = 3  # per frame
    actions: Count = 14
    without: tuple[Level, ...] = ()

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("the width must be a multiple of the number of heads")


class HsttConfig(_Config, frozen=True, kw_only=True, tag="hstt"):
    frames: Count = 4
    layers: Count = 3
    expansion: Count = 2  # of the feed-forward layers
    order: Literal["bfs", "dfs", "none"] = "bfs"
    mask: Literal["edges", "none", "random-inter", "random-intra"] = "edges"


class GhrConfig(_Config, frozen=True, kw_only=True, tag="ghr"):
    clips: Annotated[int, Meta(ge=3, le=32)] = 5
    clip_frames: Annotated[int, Meta(ge=3, le=32)] = 3
    gnn: Literal["hetedgegat", "edgegat", "gine"] = "hetedgegat"
    head: Literal["hcrn", "mlp"] = "hcrn"
    crn_width: Size = 128
    subsets: Count = 2  # drawn for each size
    gated: bool = True

    @property
    def frames(self) -> int:
        return self.clips * self.clip_frames


Config = HsttConfig | GhrConfig


def model_name(config: Config) -> str:
    return str(config.__struct_config__.tag)
