"""Where the vision-language model runs. Only the back end in use is imported."""

from vqa.encoders.device import choose_device
from vqa.perception.vlm.base import Vlm
from vqa.settings import Settings


def open_vlm(settings: Settings) -> Vlm:
    if settings.vlm_url:
        from vqa.perception.vlm.server import ServerVlm

        return ServerVlm(settings.vlm_url, settings.vlm)
    from vqa.perception.vlm import smol

    device = choose_device(settings.device)
    if device == "cpu" and settings.int8 and smol.suits(settings.vlm):
        return smol.SmolVlm(settings.vlm)
    from vqa.perception.vlm.local import TransformersVlm

    return TransformersVlm(settings.vlm, device)
