"""What the operator chooses. The field `smtp_url` is the variable HANDRAIL_SERVER_SMTP_URL."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    ValidationError,
)
from yarl import URL

from handrail.policy.addresses import is_loopback
from handrail.protocol.errors import UsageError
from handrail.rpc.places import data_folder

PREFIX = "HANDRAIL_SERVER_"


def _address(*schemes: str) -> AfterValidator:
    def checked(text: str) -> str:
        url = URL(text)
        if url.scheme not in schemes or not url.host:
            raise ValueError(f"give an address that starts with {':// or '.join(schemes)}://")
        return text

    return AfterValidator(checked)


def _origin(text: str) -> str:
    url = URL(text)
    if url.path_qs != "/" or url.user or url.fragment:
        raise ValueError("give a scheme and a host only, such as https://handrail.example.com")
    return str(url.origin())


def _host_and_port(text: str) -> str:
    url = URL(f"//{text}")
    if not (url.host and url.port) or "/" in text:
        raise ValueError("give the HOST:PORT of its TCPSocket, such as 127.0.0.1:3310")
    return text


WebAddress = Annotated[str, _address("https", "http")]
Networks = Annotated[
    tuple[IPvAnyNetwork, ...], BeforeValidator(lambda text: text.replace(",", " ").split())
]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    host: str = "127.0.0.1"
    port: int = Field(8470, ge=0, le=65535)
    database: str = Field("", repr=False)
    data: Path
    public_url: Annotated[WebAddress, AfterValidator(_origin)] = ""  # filled in before serving
    allow_http: bool = False
    trusted_proxies: Networks = ()
    key: str | None = Field(None, min_length=32, repr=False)
    metrics_token: str | None = Field(None, min_length=16, repr=False)
    allow_private: Networks = ()
    sign_up: Literal["invited", "open"] = "invited"
    smtp_url: Annotated[str, _address("smtp", "smtps")] | None = Field(None, repr=False)
    mail_from: str | None = None

    turn_steps: int = Field(200, ge=1)
    editor_wait: float = Field(180, ge=1, le=86_400)  # seconds
    workspace_mib: int = Field(1024, ge=1)
    commands: bool = True
    command_seconds: float = Field(600, gt=0)
    command_memory_mib: int = Field(2048, ge=64)
    routine_seconds: int = Field(300, ge=1, le=86_400)
    workflow_calls: int = Field(120, ge=1)  # a minute, by each member
    clamd: Annotated[str, AfterValidator(_host_and_port)] | None = None
    scan_seconds: float = Field(60, gt=0)
    search_url: WebAddress | None = None

    google_client_id: str | None = None
    google_client_secret: str | None = Field(None, repr=False)
    google_issuer: WebAddress = "https://accounts.google.com"

    plans: bool = False
    stripe_key: str | None = Field(None, repr=False)
    stripe_webhook_secret: str | None = Field(None, repr=False)
    stripe_monthly_price: str | None = None
    stripe_yearly_price: str | None = None
    stripe_url: WebAddress = "https://api.stripe.com"

    @property
    def is_https(self) -> bool:
        return self.public_url.startswith("https:")

    @property
    def local_url(self) -> str:
        return str(URL.build(scheme="http", host=self.host, port=self.port))

    def at_port(self, port: int) -> "Options":
        placed = self.model_copy(update={"port": port})
        return placed.model_copy(update={"public_url": self.public_url or placed.local_url})


def read_options(flags: Mapping[str, str], env: Mapping[str, str]) -> Options:
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in env.items()
        if name.startswith(PREFIX) and value
    }
    data = Path(given.get("data") or Path(data_folder(env), "server")).expanduser().resolve()
    try:
        options = Options.model_validate({**given, **flags, "data": data})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        source = f"--{name}" if name in flags else PREFIX + name.upper()
        cause = "there is no such option" if first["type"] == "extra_forbidden" else first["msg"]
        cause = cause.removeprefix("Value error, ")
        raise UsageError(f"{source}: {cause}. The options are in docs/server.md.") from None
    _check_exposure(options)
    if options.sign_up == "open" and not options.smtp_url:
        raise UsageError(f"Open sign-up verifies addresses by email. Set {PREFIX}SMTP_URL.")
    return options


def _check_exposure(options: Options) -> None:
    if not options.public_url and not is_loopback(options.host):
        raise UsageError(
            f"Other machines can reach {options.host}, so passwords and keys need TLS. Put a TLS "
            f"proxy in front, and set {PREFIX}PUBLIC_URL to its https:// address."
        )
    host = URL(options.public_url).host
    if host and not (options.is_https or is_loopback(host) or options.allow_http):
        raise UsageError(
            f"{options.public_url} would carry passwords and keys unencrypted. Use https://, or "
            f"set {PREFIX}ALLOW_HTTP=1 if the network itself is encrypted."
        )
