"""The reasoners, by the names that `--model` takes. Each is imported when it is first used."""

from collections.abc import Callable

from vqa.errors import UsageError
from vqa.reasoning.base import Options, Reasoner, Resources

NETWORKS = ("hstt", "ghr")


def _program(resources: Resources, _: Options) -> Reasoner:
    from vqa.reasoning.program.reasoner import ProgramReasoner

    return ProgramReasoner(resources)


def _network(resources: Resources, options: Options) -> Reasoner:
    from vqa.reasoning.neural.reasoner import NeuralReasoner

    return NeuralReasoner(resources, options)


def _looking(resources: Resources, options: Options) -> Reasoner:
    from vqa.reasoning.vlm.reasoner import LookingReasoner

    if resources.settings.vlm == "none":
        raise UsageError("--model vlm needs a model, and the setting `vlm` is none")
    return LookingReasoner(resources, always=options.model == "vlm")


def _with_words(resources: Resources, options: Options) -> Reasoner:
    from vqa.reasoning.words.reasoner import WordsReasoner

    looks = options.model == "vlm" or (options.model == "auto" and resources.settings.vlm != "none")
    return WordsReasoner(resources, (_looking if looks else _program)(resources, options))


def _auto(resources: Resources, options: Options) -> Reasoner:
    return (_network if options.checkpoint else _with_words)(resources, options)


REASONERS: dict[str, Callable[[Resources, Options], Reasoner]] = {
    "auto": _auto,
    "program": _with_words,
    "vlm": _with_words,
    **dict.fromkeys(NETWORKS, _network),
}


def checked(options: Options) -> Options:
    model = options.model
    if model not in REASONERS:
        raise UsageError(f"the model must be one of {', '.join(REASONERS)}, not {model!r}")
    if options.gnn not in ("torch", "dgl"):
        raise UsageError(f"--gnn must be torch or dgl, not {options.gnn!r}")
    if options.checkpoint and model not in ("auto", *NETWORKS):
        raise UsageError(f"the {model} has no checkpoint; leave out --model or --checkpoint")
    if options.gnn == "dgl" and model != "ghr" and not (options.checkpoint and model == "auto"):
        raise UsageError("--gnn dgl goes with --model ghr")
    return options
