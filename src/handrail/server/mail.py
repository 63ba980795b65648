"""Email, through the operator's SMTP server."""

import logging
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import aiosmtplib
from yarl import URL

from handrail.policy.addresses import is_loopback
from handrail.server.options import Options

log = logging.getLogger(__name__)


class Mail:
    def __init__(self, options: Options) -> None:
        self.is_configured = options.smtp_url is not None
        self._server = URL(options.smtp_url or "")
        self._domain = URL(options.public_url).raw_host
        self._sender = options.mail_from or f"Handrail <handrail@{self._domain}>"

    async def send(self, to: str, subject: str, text: str) -> bool:
        """Whether the SMTP server took it. If not, the log says why."""
        message = EmailMessage()
        message["From"], message["To"] = self._sender, to
        message["Subject"] = " ".join(subject.split())
        message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=self._domain)
        message.set_content(text)
        server, is_tls = self._server, self._server.scheme == "smtps"
        try:
            await aiosmtplib.send(
                message,
                hostname=server.host,
                port=server.explicit_port or (465 if is_tls else 587),
                username=server.user,
                password=server.password,
                local_hostname=self._domain,
                use_tls=is_tls,
                # Required, not just tried: a link in a message is as good as a password.
                start_tls=not is_tls and not is_loopback(server.host or ""),
                timeout=15,
            )
        except (aiosmtplib.SMTPException, OSError, ValueError) as error:
            log.error("An email could not be sent through %s: %s", server.host, error)
            return False
        return True
