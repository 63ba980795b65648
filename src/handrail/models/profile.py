"""All that is known of one model. Facts from every source have the shape of `ModelSettings`."""

from msgspec import Struct, structs

from handrail.models.addresses import is_loopback
from handrail.models.endpoint import Endpoint
from handrail.models.families import family_of, nearest_effort
from handrail.models.prices import PriceCard
from handrail.models.providers import Provider
from handrail.protocol.messages import Effort, ModelInfo
from handrail.protocol.settings import ModelSettings, Settings


class Profile(Struct, frozen=True):
    id: str
    name: str
    local: bool
    reported: ModelSettings
    chosen: ModelSettings  # by the user

    @property
    def is_image_model(self) -> bool:
        return "-image" in self.name

    def facts(self, card: PriceCard | None = None, input_tokens: int = 0) -> ModelSettings:
        """The family table, beneath the price list, the provider's report and the user's word."""
        known: dict[str, object] = {}
        if family := family_of(self.name):
            known["efforts"] = family.efforts
            known["max_output_tokens"] = family.max_output_tokens
            known["context_window"] = family.context_window
        listed = card.facts(input_tokens) if card else ModelSettings()
        for layer in (listed, self.reported, self.chosen):
            known |= {k: value for k, value in structs.asdict(layer).items() if value is not None}
        return structs.replace(ModelSettings(), **known)

    def effort_for(self, wanted: Effort | None) -> tuple[Effort | None, list[str]]:
        """The nearest level that the model has, and a notice if that is another."""
        effort = wanted and nearest_effort(wanted, self.facts().efforts or ())
        if effort == wanted:
            return effort, []
        if effort:
            return effort, [f"{self.id} has no effort level {wanted}, so {effort} is used."]
        return None, [
            f"{self.id} has no known effort levels, so {wanted} is not used. If it has some, "
            f'list them as efforts under [models."{self.id}"] in config.toml.'
        ]

    def info(self, card: PriceCard | None) -> ModelInfo:
        facts = self.facts(card)
        return ModelInfo(
            id=self.id,
            local=self.local,
            context_window=facts.context_window,
            max_output_tokens=facts.max_output_tokens,
            efforts=facts.efforts or (),
            input_price=facts.input_price,
            output_price=facts.output_price,
        )


def chosen_for(endpoint: Endpoint, name: str, settings: Settings) -> ModelSettings:
    return settings.models.get(f"{endpoint.provider.name}:{name}") or ModelSettings()


def is_local(provider: Provider, url: str, name: str) -> bool:
    # A local Ollama passes models tagged "cloud" on to a hosted service.
    return not provider.needs_key and is_loopback(url) and not name.endswith("cloud")


def profile_of(
    endpoint: Endpoint, name: str, reported: ModelSettings, settings: Settings
) -> Profile:
    provider = endpoint.provider
    local = is_local(provider, endpoint.url, name)
    chosen = chosen_for(endpoint, name, settings)
    return Profile(f"{provider.name}:{name}", name, local, reported, chosen)
