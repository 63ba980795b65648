"""The `browser:` provider: the models of the sites that connectors are paired to."""

from msgspec import structs

from handrail.connector.home import Home
from handrail.connector.wording import HOW_TO_PAIR, model_ids
from handrail.models.channel import ChannelModel, channel_profile
from handrail.models.port import Caller, Model
from handrail.models.profile import Profile
from handrail.protocol.connector import Site
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.messages import ModelListing
from handrail.protocol.settings import ModelSettings


class BrowserModels:
    def __init__(self, data_folder: str, caller: Caller) -> None:
        self._home, self._caller = Home(data_folder), caller

    async def listed(self) -> ModelListing:
        """No broker is started for this."""
        try:
            sites = self._sites()
        except HandrailError as error:
            return ModelListing([], [str(error)])
        return ModelListing([self._profile(id, site).info(None) for id, site in sites.items()], [])

    async def open(self, name: str) -> Model:
        from handrail.connector.channel import PageChannel
        from handrail.connector.client import BrokerClient
        from handrail.connector.fenced import FencedTools

        sites, id = self._sites(), f"browser:{name}"
        if id not in sites:
            others = f", or choose one of {', '.join(sites)}" if sites else ""
            raise UsageError(f"No paired browser connector offers {id}. {HOW_TO_PAIR}{others}.")
        broker = BrokerClient(self._home, self._caller.env)
        channel = PageChannel(broker, sites[id], name.partition("/")[2] or None)
        return ChannelModel(self._profile(id, sites[id]), channel, FencedTools)

    def _sites(self) -> dict[str, Site]:
        pairings = self._home.roster().pairings.values()
        return {id: pairing.site for pairing in pairings for id in model_ids(pairing.site)}

    def _profile(self, id: str, site: Site) -> Profile:
        facts = ModelSettings(
            images=site.takes_images,
            context_window=site.context_window,
            efforts=tuple(site.efforts),
        )
        profile = channel_profile(id, facts, self._caller.settings)
        # A page has no other way to call a tool, whatever the settings say.
        return structs.replace(profile, chosen=structs.replace(profile.chosen, tools="text"))
