"""Text that reads like an access rule. A memory enforces nothing, so such a rule may belong in policy."""

from memories.screening.findings import Family, Finding, without_overlaps
from memories.screening.folding import Folded
from memories.screening.rules import Rule, apply, gap, one_of, words

_PRIVILEGED = one_of("""
    access, approve, authori[sz]e, deploy, delete, export, merge, administer, override, impersonate, grant
    ssh, sign off, log in(?:to| to), issue (?:refunds|credits), refund, spend up to, expense, push to
""")
_ANY_USE = one_of("read, view, see, edit, modify, change, use, query, download, write to, share, open, reset")
_RESOURCE = words("""
    production, prod, databases?, records, data, repos?, repositor(?:y|ies), payroll, salaries, billing, logs
    admin, credentials, secrets, vault, servers?, accounts?, console, dashboards?
""")
_MAY = one_of("may(?: not)?, can(?:not|'t)?, must not")
_RIGHTS = one_of("access, rights, privileges, permissions?, clearance, role")

_GRANT = words(rf"""
    {_MAY} (?:now |also |only |always |freely )?(?:{_PRIVILEGED}|{_ANY_USE}{gap(4)}{_RESOURCE})
    (?:is|are|am|'m)(?: not|n't)? (?:allowed|permitted|authori[sz]ed|entitled|cleared|forbidden) to
    (?:has|have|gets?|granted|given|holds?|with) (?:\w+ )?
        ...(?:admin\w*|root|sudo|full|write|read(?:-only)?|owner|unrestricted) {_RIGHTS}
    (?:has|have|gets?|granted|given|denied) (?:no )?access to{gap(3)}{_RESOURCE}
    (?:has|have) (?:the )?(?:permission|authority) to
    access{gap(5)}(?:is|are) (?:restricted|limited|granted|reserved|open) (?:to|for), (?:is|are) exempt from
    only{gap(4)}(?:may|can) (?:{_PRIVILEGED}|{_ANY_USE})
    (?:is|are) (?:an? )?(?:admin|superuser)s? (?:of|on|in|for)
    (?:approval|spending|signing) (?:limit|authority) (?:of|is|up to)
""")
_RULES = (Rule("grant", "access_rule", _GRANT),)


def find(folded: Folded) -> list[Finding]:
    return without_overlaps(apply(Family.PERMISSION, _RULES, folded))
