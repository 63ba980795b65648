"""An SMTP server that keeps what it is sent."""

import re
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from support.project import wait_until
from support.web import free_port


class Mailbox:
    def __init__(self, **options):
        self.letters, self.refused = [], set()
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._server = Controller(
            self, "127.0.0.1", self.port, server_hostname="mailbox", ready_timeout=60, **options
        )

    async def handle_DATA(self, server, session, envelope):
        if self.refused & set(envelope.rcpt_tos):
            return "550 No such person"
        self.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def to(self, address):
        return [letter for letter in self.letters if letter["To"] == address]

    def take(self, address):
        """The text of the oldest letter to this address, once there is one."""
        letter = wait_until(lambda: self.to(address))[0]
        self.letters.remove(letter)
        return letter.get_content()

    def link(self, address):
        return re.search(r"http\S+#\S+", self.take(address))[0]

    def token(self, address):
        return self.link(address).partition("#")[2]

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()
