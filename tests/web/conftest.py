import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from tests.stories import studio
from vqa.web.app import create_app


@pytest.fixture
def serve():
    @contextmanager
    def client_of(library, **options):
        server = uvicorn.Server(uvicorn.Config(create_app(library, **options), log_level="warning", ws="none"))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            try:
                with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    return client_of


@pytest.fixture
def client(serve, library):
    library.import_graph(studio())
    with serve(library, upload_megabytes=1) as opened:
        yield opened
