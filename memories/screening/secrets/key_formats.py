"""Secrets that can be told by their shape alone."""

from memories.screening.rules import Match, Rule, has, one_of
from memories.screening.secrets.secret_values import is_placeholder

_EDGE = r"(?<![A-Za-z0-9])"
_BODY = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Lengths are lower bounds: providers lengthen their keys, and a key that was cut short still leaks.
_PROVIDERS = {
    "memsteward_key": rf"msk_{_BODY}{{16,}}",
    "anthropic_key": rf"sk-ant-{_BODY}{{8,}}",
    "openai_key": rf"sk-{_BODY}{{10,}}",
    "stripe_key": rf"(?:[sr]k_(?:live|test|prod)|whsec)_{_BODY}{{8,}}",
    "github_token": rf"(?:gh[pousr]|github_pat)_{_BODY}{{10,}}",
    "gitlab_token": rf"gl(?:pat|dt|rt|ptt|cbt|oas)-{_BODY}{{10,}}",
    "slack_token": rf"(?:xox[abceoprs]|xapp)-{_BODY}{{8,}}",
    "google_key": rf"(?:AIza|GOCSPX-|ya29\.|1//0){_BODY}{{16,}}",
    "hugging_face_token": rf"hf_{_ALNUM}{{16,}}",
    "package_registry_token": rf"npm_{_ALNUM}{{16,}} | (?:pypi-Ag|dckr_pat_|rubygems_){_BODY}{{16,}}",
    "sendgrid_key": rf"SG\.{_BODY}{{10,80}}\.{_BODY}{{10,}}",
    "twilio_key": r"SK[0-9a-f]{30,}",
    "mail_service_key": r"(?:key|xkeysib)-[0-9a-f]{32,}[\w-]* | [0-9a-f]{32}-us\d\d?\b",
    "telegram_token": rf"(?:bot)?\d{{8,11}}:AA{_BODY}{{24,}}",
    "discord_token": rf"[MNO]{_ALNUM}{{22,27}}\.{_BODY}{{6}}\.{_BODY}{{25,}}",
    "azure_secret": r"[\w.~-]{3}\dQ~[\w.~-]{28,}",
    "databricks_token": r"dapi[0-9a-f]{28,}",
    "provider_token": one_of(r"""
        sk_, gsk_, xai-, pplx-, r8_, nvapi-, tvly-, pcsk_, lsv2_, m0-, shp(?:at|ca|pa|ss)_, sq0(?:atp|csp)-
        do[opr]_v1_, lin_api_, ntn_, secret_, ATATT, ATBB, hv[sbr]\., PMAK-, glsa_, glc_, sntry[su]_, sbp_
        sb_secret_, figd_, tskey-, dp\.(?:pt|st)\., pscale_(?:tkn|pw)_, NRAK-, pat-(?:na|eu)1-, nfp_, HRKU-
        [a-z]{1,12}_(?:live|sk|pat)_(?<!pk_live_)
    """)
    + rf"(?={_BODY}{{0,40}}[0-9A-Z]{_ALNUM}{{11}}){_BODY}{{16,}}",
}

_WEBHOOK = one_of(r"""
    hooks\.slack\.com/(?:services|workflows|triggers)/, discord(?:app)?\.com/api/webhooks/
    webhook\.office\.com/webhookb2/
""")
_PEM_KIND = r"(?:[A-Z0-9]{2,12}\s){0,3}PRIVATE\sKEY(?:\sBLOCK)?"
_SESSION_COOKIE = one_of(r"""
    j?session_?id, phpsessid, connect\.sid, [a-z]{0,20}_session, csrftoken, xsrf-token, session
    __(?:secure|host)-[\w.-]{1,40}, \.aspxauth, sid
""")


def _is_not_words(match: Match) -> bool:
    """Tell a key from a name with the same prefix, such as sk-learn-based-pipeline."""
    return has(r"\d | [A-Z_] | [a-z]{16}", match[0][4:]) and not has(r"(?i:your[_-])", match[0])


def _is_filled_in(match: Match) -> bool:
    return not is_placeholder(match["password"])


def _has_digit_or_is_long(match: Match) -> bool:
    value = match["value"]
    return not is_placeholder(value) and has(r"\d | [A-Za-z]{20} | [a-z][A-Z].{0,8}[a-z][A-Z]", value)


RULES = (
    # A key without its last line is taken to run to the end, so that redaction leaves none of it.
    Rule(
        "private_key",
        "pem_private_key",
        rf"(?:-{{2,5}}\s?)?BEGIN\s{_PEM_KIND} (?s:.*?) (?:END\s{_PEM_KIND}\s?-{{0,5}}|\Z)",
        cased=True,
    ),
    Rule("private_key", "putty_private_key", r"PuTTY-User-Key-File-\d(?s:.*)", cased=True),
    Rule("private_key", "age_private_key", r"AGE-SECRET-KEY-1[0-9A-Z]{20,}", cased=True),
    Rule(
        "jwt", "jwt", rf"(?<!{_BODY})eyJ{_BODY}{{6,}}+={{0,2}}\.{_BODY}{{3,}}+={{0,2}}\.[\w.-]*\b", cased=True
    ),
    Rule(
        "connection_string",
        "url_with_password",
        r"\b[a-z][a-z0-9+]{1,24}://[^\s:/]{0,100}+:(?P<password>[^\s@/]{1,200}+)@[^\s\"']+",
        _is_filled_in,
    ),
    Rule(
        "connection_string",
        "connection_settings",
        r";\s?(?:password|pwd|accountkey|sharedaccesskey)=(?P<value>(?P<password>[^;\s]+))",
        _is_filled_in,
    ),
    Rule(
        "api_key", "aws_access_key", rf"{_EDGE}(?:AKIA|A[SB]IA(?=[A-Z]{{0,15}}\d))[A-Z0-9]{{10,}}", cased=True
    ),
    *(
        Rule("api_key", name, rf"{_EDGE}(?:{pattern})", _is_not_words, cased=True)
        for name, pattern in _PROVIDERS.items()
    ),
    Rule("api_key", "webhook_url", rf"{_WEBHOOK}[\w/@-]{{16,}}"),
    Rule(
        "api_key",
        "signed_url",
        r"[?&](?:sig|signature|x-(?:amz|goog)-signature|key)=(?P<value>[\w%+/=-]{20,})",
    ),
    Rule(
        "api_key",
        "bearer_token",
        r"(?i:\bbearer|\bauthorization\"?\s?[:=]\s?\"?(?:basic|token|bot|apikey))\s(?P<value>[\w.~+/-]{8,}=*)",
        _has_digit_or_is_long,
        cased=True,
    ),
    Rule("cookie", "cookie_header", r"\bcookie\"?:\s?\"?(?P<value>[\w.-]{1,60}=[^\s;]+(?:;\s?[^\s;]+)*)"),
    Rule(
        "cookie",
        "session_cookie",
        rf"(?i:\b{_SESSION_COOKIE})=(?P<value>[\w%.:+/=-]{{10,}})",
        _has_digit_or_is_long,
        cased=True,
    ),
    Rule(
        "password",
        "command_line_password",
        r"""(?: \bcurl\s[^\n]{0,200}?(?:-u|--user)\s?[^\s:]{1,60}: | \bmysql\s[^\n]{0,100}?-p(?<=\s-p)
              | \bsshpass\s-p\s? | --password[=\s] ) (?P<value>(?P<password>\S{4,}))""",
        _is_filled_in,
    ),
)
