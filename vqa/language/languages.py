"""The names of languages."""


def language_name(code_or_name: str) -> str | None:
    """ "French" for "fr", "fre" or "French". None for anything but a major language."""
    from iso639 import Lang, is_language  # its tables take a moment to load

    if not is_language(code_or_name) or not (found := Lang(code_or_name)).pt1:
        return {"Greek": "Greek", "Mandarin": "Chinese", "yue": "Cantonese", "haw": "Hawaiian"}.get(code_or_name)
    return found.name.partition(" (")[0].removeprefix("Modern ")
