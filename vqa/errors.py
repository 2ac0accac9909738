"""The errors that vqa raises on purpose. Each message is one line that names the cause."""


class VqaError(Exception):
    """Base of every error below."""


class UsageError(VqaError):
    """The call itself is wrong: a bad option, setting or question."""


class InputError(VqaError):
    """A file can't be read, or what it holds is invalid."""


class VideoNotFoundError(VqaError):
    """No video in the library goes by that path, name or id."""


class AmbiguousVideoError(VqaError):
    """Several videos go by that name or id prefix."""


class StoreError(VqaError):
    """The graph database can't be reached, read or written."""


class QueryError(VqaError):
    """A Cypher query is invalid, or isn't read-only."""


class ModelError(VqaError):
    """A pretrained model can't be downloaded or loaded."""


def one_line(cause: BaseException) -> str:
    """The gist of another library's error."""
    text = getattr(cause, "strerror", None) or str(cause)
    return text.strip().partition("\n")[0] or type(cause).__name__
