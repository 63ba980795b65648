"""Credentials whose issuers gave them a recognisable form."""

import re

from handrail.policy.redaction.placeholders import Span
from handrail.policy.redaction.rule import Rule
from handrail.policy.redaction.values import is_name, is_stand_in

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
_URLSAFE = r"[\w-]"
_DOTTED = r"[\w.-]"
_BASE64 = "[A-Za-z0-9+/=]"

# Kind, how it starts, and the rest. Issuers lengthen their tokens, so most lengths are minimums.
_PREFIXED = (
    ("handrail-key", "hrk_", _URLSAFE + "{43,}"),
    ("handrail-pairing", r"handrail-pair\.", r"\d+\.[0-9a-f]+\." + _HEX + "{32,}"),
    # Models
    ("anthropic-key", "sk-ant-", _URLSAFE + "{24,}"),
    ("openrouter-key", "sk-or-v1-", _HEX + "{32,}"),
    ("openai-key", "sk-(?:proj|svcacct|admin|None)-", _URLSAFE + "{24,}"),
    ("api-key", "sk-", f"(?:[a-z]{{2,8}}-)?{_ALNUM}{{20}}{_URLSAFE}*"),
    ("groq-key", "gsk_", _ALNUM + "{48,}"),
    ("xai-key", "xai-", r"\w{60,}"),
    ("perplexity-key", "pplx-", _ALNUM + "{40,}"),
    ("cerebras-key", "csk-", _ALNUM + "{40,}"),
    ("nvidia-key", "nvapi-", _URLSAFE + "{56,}"),
    ("huggingface-token", "hf_|api_org_", _ALNUM + "{34,}"),
    ("replicate-token", "r8_", _ALNUM + "{37,}"),
    ("langsmith-key", "lsv2_(?:pt|sk)_", r"\w{32,}"),
    ("pinecone-key", "pcsk_", r"\w{50,}"),
    ("tavily-key", "tvly-", _URLSAFE + "{32,}"),
    # Clouds and hosting
    ("aws-key-id", "AKIA|ASIA|ABIA|ACCA", r"[A-Z0-9]{16}\b"),
    ("aws-bedrock-key", "ABSKQmVkcm9ja0|bedrock-api-key-", _BASE64 + "{60,}"),
    ("google-api-key", "AIza", _URLSAFE + "{35,}"),
    ("google-client-secret", "GOCSPX-", _URLSAFE + "{24,}"),
    ("google-token", r"ya29\.|1//0", _DOTTED + "{40,}"),
    ("alibaba-key-id", "LTAI", _ALNUM + r"{12,20}\b"),
    ("digitalocean-token", "do[opr]_v1_", _HEX + "{64}"),
    ("heroku-key", "HRKU-", _URLSAFE + "{36,}"),
    ("cloudflare-token", "cf(?:k|ut|at)_", _ALNUM + "{40,}"),
    ("netlify-token", "nf[pcoub]_", _ALNUM + "{36,}"),
    ("vercel-token", "vc[pkiar]_", _ALNUM + "{50,}"),
    ("fly-token", "fo1_|fm[12][ar]?_", r"[\w+/=-]{40,}"),
    ("supabase-key", "sbp_|sb_secret_", _URLSAFE + "{30,}"),
    ("planetscale-token", "pscale_(?:tkn|pw|oauth)_", _DOTTED + "{32,}"),
    ("databricks-token", "dapi", _HEX + r"{32}(?:-\d)?"),
    ("tailscale-key", "tskey-", _URLSAFE + "{24,}"),
    ("vault-token", r"hv[sbr]\.", _URLSAFE + "{24,}"),
    ("doppler-token", r"dp\.(?:pt|st|sa|ct|scim|audit)\.", _DOTTED + "{40,}"),
    ("pulumi-token", "pul-", _HEX + "{40}"),
    ("1password-token", "ops_eyJ", r"[\w+/=-]{100,}"),
    # Code, builds and packages
    ("github-token", "gh[pousr]_", _ALNUM + "{30,}"),
    ("github-token", "github_pat_", r"\w{40,}"),
    (
        "gitlab-token",
        "gl(?:pat|dt|rt|ptt|cbt|ft|oas|imt|agent|soat)-|GR1348941",
        rf"{_URLSAFE}{{20,}}(?:\.\w\w\.\w+|\.\w{{9}}\b)?",
    ),
    ("atlassian-token", "AT[AC]TT3|ATBB", r"[\w=-]{28,}"),
    ("npm-token", "npm_", _ALNUM + "{36,}"),
    ("pypi-token", "pypi-AgE", _URLSAFE + "{50,}"),
    ("rubygems-key", "rubygems_", _HEX + "{48}"),
    ("nuget-key", "oy2", r"[a-z0-9]{43}\b"),
    ("crates-token", "cio", _ALNUM + r"{32}\b"),
    ("docker-token", "dckr_(?:pat|oat)_", _URLSAFE + "{24,}"),
    ("artifactory-token", "AKCp|cmVmdGtu", _ALNUM + "{56,}"),
    ("circleci-token", "CCI(?:PAT|PRJ)_", r"\w{40,}"),
    ("buildkite-token", "bk(?:ua|ar|ct)_", _DOTTED + "{40,}"),
    ("sonar-token", "sq[uap]_", _HEX + "{40}"),
    ("postman-key", "PMAK-", "[0-9a-f-]{59}"),
    # Monitoring
    ("sentry-token", "sntry[sua]_", r"[\w+/=]{60,}"),
    ("grafana-token", "glsa_|glc_", r"[\w+/=]{32,}"),
    ("newrelic-key", "NR(?:AK|II|IQ|AA)-", _URLSAFE + "{27,}"),
    ("dynatrace-token", r"dt0[cs]\d\d\.", r"[A-Z0-9.]{80,}"),
    ("posthog-key", "phx_", _ALNUM + "{40,}"),
    # Payments and shops
    ("stripe-key", "[sr]k_(?:live|test|prod)_", _ALNUM + "{16,}"),
    ("webhook-secret", "whsec_", _BASE64 + "{24,}"),
    ("square-token", "sq0(?:atp|csp)-", _URLSAFE + "{22,}"),
    ("shopify-token", "shp(?:at|ca|pa|ss)_", "[0-9a-fA-F]{32,}"),
    # Messages and documents
    ("slack-token", r"xox[abcdeprs]-|xoxe\.xox[bp]-|xapp-", r"\d[\w-]{20,}"),
    ("twilio-key", "SK", _HEX + r"{32}\b"),
    ("sendgrid-key", r"SG\.", rf"{_URLSAFE}{{20,24}}\.{_URLSAFE}{{39,}}"),
    ("mailgun-key", "key-", _HEX + r"{32}\b"),
    ("brevo-key", "x(?:key|smtp)sib-", _URLSAFE + "{64,}"),
    ("resend-key", "re_", rf"{_ALNUM}{{8}}_{_ALNUM}{{24}}\b"),
    ("notion-token", "ntn_|secret_", _ALNUM + r"{43,46}\b"),
    ("linear-key", "lin_(?:api|oauth)_", _ALNUM + "{40,}"),
    ("figma-token", "figd_", _URLSAFE + "{38,}"),
    ("hubspot-token", r"pat-(?:na|eu)\d-", "[0-9a-f-]{36}"),
    ("dropbox-token", r"sl\.", rf"(?:u\.)?{_URLSAFE}{{130,}}"),
    ("mapbox-token", r"sk\.eyJ", _DOTTED + "{60,}"),
    # Private keys without armour: age, then PKCS #1 and #8, SEC 1, OpenSSH, and PEM in base64.
    ("private-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    (
        "private-key",
        "MII...IBA(?:AK|DAN)|MIG.AgEAMB|MHcCAQEEI|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE",
        _BASE64 + "{40,}",
    ),
    (
        "private-key",
        "LS0tLS1CRUdJTiB(?:SU0EgUFJJVk|QUklWQVRF|FQyBQUklW|PUEVOU1NIIFBS)",
        _BASE64 + "{40,}",
    ),
)
# Kind, a part that it always has, and the whole with the credential as its group.
_OTHERS = (
    ("jwt", r"\.ey[AJw]", rf"(ey[AJw]{_URLSAFE}{{8,}}\.ey[AJw]{_URLSAFE}{{8,}}\.{_URLSAFE}*)"),
    ("jwt", "eyJ", rf"(eyJ{_URLSAFE}{{16,}}(?:\.{_URLSAFE}*){{2,4}}{_URLSAFE}{{16}})"),
    ("azure-client-secret", r"\dQ~", r"([\w~.-]{3}\dQ~[\w~.-]{31,})"),
    ("azure-key", "JQQJ99", rf"({_ALNUM}{{52}}JQQJ99{_ALNUM}{{26,}}=*)"),
    ("terraform-token", r"\.atlasv1\.", rf"({_ALNUM}{{14}}\.atlasv1\.[\w=-]{{60,}})"),
    ("telegram-token", r"\d:AA", rf"(\d{{8,12}}:AA{_URLSAFE}{{32,}})"),
    (
        "discord-token",
        r"\.G[\w-]{5}\.",
        rf"\b([MNO]{_URLSAFE}{{23,27}}\.G{_URLSAFE}{{5}}\.{_URLSAFE}{{27,}})",
    ),
    ("mailchimp-key", r"[0-9a-f]-us\d", rf"\b({_HEX}{{32}}-us\d\d?)\b"),
    ("airtable-token", r"\bpat\w{14}\.", rf"\b(pat{_ALNUM}{{14}}\.{_HEX}{{64}})"),
    ("slack-webhook", r"hooks\.slack\.com/", r"hooks\.slack\.com/[a-z]+/([A-Z0-9]+/[\w/]{28,})"),
    ("discord-webhook", "/api/webhooks/", rf"/api/webhooks/\d{{17,}}/({_URLSAFE}{{60,}})"),
    ("teams-webhook", "/IncomingWebhook/", r"/IncomingWebhook/([\w/-]{32,})"),
)
# No letter or digit comes before a prefix, unless it ends an escape or a colour code.
_BOUNDARY = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|[\[;]\d+m)"


def _rule(kind: str, hint: str, pattern: str) -> Rule:
    def judge(text: str, start: int, end: int) -> list[Span]:
        return [(start, end, kind)] if _is_issued(text[start:end]) else []

    return Rule(pattern, judge, hint)


def _is_issued(value: str) -> bool:
    """False of the samples in documentation, and of names that merely start like a credential."""
    if is_stand_in(value[:60]) or not re.search("[0-9A-Z]", value):
        return False
    is_padded = len(set(value[-16:])) < 3 and "A" not in value[-16:]  # in base64, A is a zero
    return not is_padded and not is_name(value)


RULES = (
    *(
        _rule(kind, f"(?:{start})[\\w+/-]", f"{_BOUNDARY}((?:{start}){rest})")
        for kind, start, rest in _PREFIXED
    ),
    *(_rule(*row) for row in _OTHERS),
)
