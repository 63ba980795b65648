from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.host.settings import load_settings, save_values
from handrail.models import registry
from handrail.protocol.messages import Usage
from handrail.protocol.methods.base import Params
from handrail.protocol.methods.usage import Cap, Caps, ReadUsage, SaveCaps, UsageReport
from handrail.records.caps import SETTING_NAMES, caps_of, parse_cap, summary
from handrail.records.report import usage_report, value_free_use


async def usage_read(engine: Service, params: ReadUsage, client: Connection) -> UsageReport:
    settings = load_settings(engine.workspace.config_file)
    report = usage_report(engine.workspace.ledger, caps_of(settings.spending), params.days)
    if report.total.free_usage != Usage():
        caller = engine.workspace.caller(client.env)
        value_free_use(report, *await registry.prices_of(settings.spending.compare_with, caller))
    return report


async def caps_read(engine: Service, params: Params, client: Connection) -> Caps:
    caps = caps_of(load_settings(engine.workspace.config_file).spending)
    return Caps([Cap(name, caps.get(name)) for name in SETTING_NAMES], summary(caps))


async def caps_save(engine: Service, params: SaveCaps, client: Connection) -> Caps:
    caps = (parse_cap(name, text) for name, text in params.caps.items())
    save_values(engine.workspace.config_file, {("spending", key): value for key, value in caps})
    return await caps_read(engine, params, client)
