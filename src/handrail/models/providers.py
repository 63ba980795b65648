"""The providers, as data. Light enough for any client to import."""

from collections.abc import Mapping
from typing import NamedTuple


class Provider(NamedTuple):
    name: str
    title: str
    wire: str  # a module of `handrail.models.wires`
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    default_url: str | None
    default_model: str | None = None  # None for servers that the user runs: they need no key
    key_header: str = "Authorization"
    token_variable: str | None = None  # holds a token, which goes in `Authorization` instead
    headers: Mapping[str, str] = {}
    price_list: str | None = None  # its id in genai-prices, which otherwise goes by the address

    @property
    def needs_key(self) -> bool:
        return self.default_model is not None


ANTHROPIC = Provider(
    name="anthropic",
    title="Anthropic",
    wire="anthropic",
    key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    url_variables=("ANTHROPIC_BASE_URL",),
    default_url="https://api.anthropic.com",
    default_model="claude-sonnet-5-6",
    key_header="x-api-key",
    token_variable="ANTHROPIC_AUTH_TOKEN",
    headers={"anthropic-version": "2026-10-21"},
    price_list="anthropic",
)
OPENAI = Provider(
    name="openai",
    title="OpenAI",
    wire="responses",
    key_variables=("OPENAI_API_KEY",),
    url_variables=("OPENAI_BASE_URL",),
    default_url="https://api.openai.com/v1",
    default_model="gpt-6.2-sol",
    price_list="openai",
)
GEMINI = Provider(
    name="gemini",
    title="Google Gemini",
    wire="gemini",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    url_variables=("GOOGLE_GEMINI_BASE_URL",),
    default_url="https://generativelanguage.googleapis.com",
    default_model="gemini-3.8-flash",
    key_header="x-goog-api-key",
    price_list="google",
)
OPENROUTER = Provider(
    name="openrouter",
    title="OpenRouter",
    wire="openrouter",
    key_variables=("OPENROUTER_API_KEY",),
    url_variables=("OPENROUTER_BASE_URL",),
    default_url="https://openrouter.ai/api/v1",
    default_model="anthropic/claude-sonnet-5.6",
    price_list="openrouter",
)
OLLAMA = Provider(
    name="ollama",
    title="Ollama",
    wire="ollama",
    key_variables=("OLLAMA_API_KEY",),
    url_variables=("OLLAMA_HOST",),
    default_url="http://127.0.0.1:11434",
)
COMPATIBLE = Provider(
    name="openai-compatible",
    title="OpenAI-compatible server",
    wire="chat",
    key_variables=("OPENAI_COMPATIBLE_API_KEY",),
    url_variables=("OPENAI_COMPATIBLE_BASE_URL", "OPENAI_BASE_URL"),
    default_url=None,
)

# Its models are those of the providers above, reached with the organization's keys.
TEAM = Provider("team", "Team server", "", (), (), None)
RELAYED_HEADER = "handrail-relayed"  # marks an error as the provider's, not the team server's
TASK_BEGAN_HEADER = "handrail-task-began"  # a task may finish after the team's plan has ended

# Another program has their models: see `Source` in port.py.
VSCODE = Provider("vscode", "VS Code", "", (), (), None)
BROWSER = Provider("browser", "Browser connector", "", (), (), None)
KEYLESS = (VSCODE, BROWSER)

# In the order in which one is chosen when no model is set.
PROVIDERS: Mapping[str, Provider] = {
    provider.name: provider
    for provider in (ANTHROPIC, OPENAI, GEMINI, OPENROUTER, OLLAMA, COMPATIBLE)
}

NAMEABLE: Mapping[str, Provider] = {**PROVIDERS, **{p.name: p for p in (TEAM, *KEYLESS)}}

KEY_VARIABLES = frozenset(
    variable for provider in PROVIDERS.values() for variable in provider.key_variables
)

# Where `openai-compatible` looks when it is given no address, by the variable that moves each.
LOCAL_SERVERS: Mapping[str, str] = {
    "LLAMA_CPP_BASE_URL": "http://127.0.0.1:8080/v1",
    "LM_STUDIO_BASE_URL": "http://127.0.0.1:1234/v1",
}
