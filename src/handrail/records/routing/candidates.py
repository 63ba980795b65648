"""Lines up the models that may serve a role. Nothing here reaches a server."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from handrail.models import registry
from handrail.models.addresses import checked_url, configured_url, is_loopback, settings_of
from handrail.models.port import Caller
from handrail.models.profile import is_local
from handrail.models.providers import COMPATIBLE, KEYLESS, LOCAL_SERVERS, TEAM, Provider
from handrail.protocol.errors import UsageError
from handrail.protocol.settings import Role
from handrail.records.routing.rules import ROLES, Rules
from handrail.store.routes import Considered


@dataclass(frozen=True)
class Candidate:
    name: str = field(compare=False)  # PROVIDER:NAME, or the profile that stands for it
    source: str = field(compare=False)
    model: str
    base_url: str | None = None  # otherwise the provider's own
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None

    @property
    def provider(self) -> Provider:
        return registry.split(self.model)[0]


@dataclass
class Lineup:
    role: Role
    queue: list[Candidate] = field(default_factory=list)  # the first choice, then its fallbacks
    passed_over: list[Considered] = field(default_factory=list)

    def refusal(self) -> UsageError:
        reasons = " ".join(f"Not {c.model} ({c.source}): {c.why}." for c in self.passed_over)
        return UsageError(
            f"No model is allowed in the {self.role} role. {reasons} Choose one that is, or change "
            "the restriction in config.toml; `handrail inspect routing` shows the rules."
        )


class Candidates:
    """`caller.key` and `base_url` were given for one task, and stay with its provider."""

    def __init__(
        self, rules: Rules, caller: Caller, model: str | None = None, base_url: str | None = None
    ) -> None:
        self.rules, self.caller = rules, caller
        self._asked: str | None = None
        self._base_url = base_url
        env, settings = caller.env, caller.settings
        usual = [(env.get("HANDRAIL_MODEL"), "HANDRAIL_MODEL"), (settings.model, "model")]
        defaults = [(name, source) for name, source in usual if name]
        self._named = [*rules.model("main"), *defaults]
        self._default_provider = _provider_of(defaults[0][0]) if defaults else COMPATIBLE.name
        self._own_provider = ""
        # Clients and resumed tasks name the model that a rule chose. It keeps that rule's address.
        if model and (base_url or caller.key or self._usual_model() != model):
            registry.split(model)
            self._asked, self._named = model, [(model, "the request")]
            if not defaults:
                self._default_provider = _provider_of(model)
        if self._named:
            first = self._named[0][0]
            self._own_provider = _provider_of(first) if first not in settings.profiles else ""

    @property
    def needs_discovery(self) -> bool:
        return not self._named

    def discovered(self, model: str) -> Candidate:
        self._own_provider = _provider_of(model)
        return self.named(model, "discovery")

    def named(self, name: str, source: str) -> Candidate:
        profile = self.caller.settings.profiles.get(name)
        found = Candidate(name, source, name)
        if profile and profile.model:
            found = Candidate(name, source, profile.model, profile.base_url)
            found = replace(found, key_variable=profile.key_variable)
        elif _provider_of(name) == self._own_provider:
            found = replace(found, base_url=self._base_url, key=self.caller.key)
        if not found.base_url and found.provider.name == self._default_provider:
            return replace(found, base_url=self.caller.env.get("HANDRAIL_BASE_URL"))
        return found

    def for_main(self, discovered: Sequence[Candidate] = ()) -> Lineup:
        firsts = [self.named(*pair) for pair in self._named] or list(discovered)
        if self._named and (self._asked or self._base_url or self.caller.key):
            first = firsts[0]
            if not self._own_provider:  # the rule names a profile
                url, key = self._base_url or first.base_url, self.caller.key
                first = replace(first, base_url=url, key=key)
            firsts = [first]
            if self.objection("main", first):  # what was asked for is never replaced unasked
                return self._lineup("main", firsts, [])
        return self._lineup("main", firsts, self.rules.fallbacks("main") or [])

    def for_role(self, role: Role, parent: Candidate | None) -> Lineup:
        """Without a model of its own, a role has its parent's, and so the main fallbacks."""
        firsts = [self.named(*pair) for pair in self.rules.model(role)]
        fallbacks = self.rules.fallbacks(role)
        if fallbacks is None and not firsts:
            fallbacks = self.rules.fallbacks("main")
        if parent and not firsts:
            firsts = [replace(parent, source="the task's own model")]
        return self._lineup(role, firsts, fallbacks or [])

    def for_all_roles(self, main: Lineup) -> dict[Role, Lineup]:
        parent = next(iter(main.queue), None)
        return {role: main if role == "main" else self.for_role(role, parent) for role in ROLES}

    def objection(self, role: Role, candidate: Candidate) -> str | None:
        return self.rules.objection(role, candidate.provider.name, self.is_local(candidate))

    def address(self, candidate: Candidate) -> str | None:
        provider = candidate.provider
        if provider is TEAM:
            return self.caller.settings.team.url
        return candidate.base_url or configured_url(provider, self.caller) or provider.default_url

    def is_local(self, candidate: Candidate) -> bool:
        provider, name = registry.split(candidate.model)
        proxy = settings_of(provider, self.caller).proxy
        if provider in (TEAM, *KEYLESS):  # wherever they are, they pass the request on
            return False
        if proxy and not is_loopback(proxy if "://" in proxy else f"http://{proxy}"):
            return False
        url = self.address(candidate)
        urls = [url] if url else [self.caller.env.get(v) or u for v, u in LOCAL_SERVERS.items()]
        return all(is_local(provider, checked_url(provider, url), name) for url in urls)

    def caller_for(self, candidate: Candidate) -> Caller:
        """It has no address or key but the candidate's own."""
        env, key, variable = dict(self.caller.env), candidate.key, candidate.key_variable
        env.pop("HANDRAIL_BASE_URL", None)
        if variable and not (key := key or env.get(variable, "").strip()):
            raise UsageError(f"The profile {candidate.name} takes its key from {variable}. Set it.")
        return structs.replace(self.caller, env=env, key=key)

    def _usual_model(self) -> str | None:
        return next((c.model for c in self.for_main().queue if self._named), None)

    def _lineup(
        self, role: Role, firsts: Sequence[Candidate], fallbacks: Iterable[tuple[str, str]]
    ) -> Lineup:
        lineup = Lineup(role)
        for number, candidate in enumerate([*firsts, *(self.named(*pair) for pair in fallbacks)]):
            name, source = candidate.name, candidate.source
            if candidate in lineup.queue:
                continue
            if why := self.objection(role, candidate):
                lineup.passed_over.append(Considered(name, source, "forbidden", why))
            elif lineup.queue and number < len(firsts):
                why = f"{lineup.queue[0].source} goes before it"
                lineup.passed_over.append(Considered(name, source, "outranked", why))
            else:
                lineup.queue.append(candidate)
        return lineup


def _provider_of(model: str) -> str:
    return model.partition(":")[0]
