"""A real SMTP server on loopback."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.operations.installation import free_port


class Mailbox:
    def __init__(self):
        self.messages, self.port, self.reply = [], free_port(), "250 OK"
        self.url = f"mailto://127.0.0.1:{self.port}?from=desk@ledger.test&to=editor@ledger.test"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("2"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.reply


@pytest.fixture
def mailbox():
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=box.port, server_hostname="mail.test")
    server.start()
    yield box
    server.stop()
