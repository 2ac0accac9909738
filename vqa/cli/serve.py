"""`vqa serve`."""

import re
import socket
import sys
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from vqa.cli.output import warn
from vqa.cli.shared import app, with_library
from vqa.errors import UsageError, VqaError, one_line
from vqa.library import Library


@app.command()
@with_library
def serve(
    library: Library,
    port: Annotated[int, typer.Option(ge=0, le=65535, description="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(description="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="VQA_TOKEN", description="What clients must show.")] = None,
    max_upload: Annotated[int, typer.Option(ge=1, description="The largest upload.", metavar="MB")] = 4000,
    browser: Annotated[bool, typer.Option(description="Open the page, when run from a terminal.")] = True,
) -> None:
    """Open the library in a browser."""
    import uvicorn

    from vqa.web.app import create_app
    from vqa.web.guard import is_loopback

    if not token and not is_loopback(host):
        raise UsageError(f"other machines could reach {host!r}; set VQA_TOKEN, or give --token")
    if token and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise UsageError("the token must be at least 16 letters, digits, dots, dashes or underscores")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as cause:
        raise VqaError(f"can't listen on {host}:{port} ({one_line(cause)}); choose another with --port") from cause
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    warn(f"serving {library.path} at {address}{'?token=TOKEN' * bool(token)}; Ctrl-C stops it")
    if browser and not token and sys.stderr.isatty():
        webbrowser.open(address)
    application = create_app(library, token=token, upload_megabytes=max_upload)
    config = uvicorn.Config(application, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
