"""Rewrites a clause, without its subject, into the sentence shape that the rules know."""

import re

from memories.conflicts.detection.attributes.occupations import is_title

# Notes often leave out the verb: "Allergic to nuts", "45 years old".
_FRAGMENT = (
    r"(?:not )?(?:allergic|afraid|lactose|gluten free|\d+ year old|from \w+$"
    r"|(?:a )?(?:vegan|vegetarian|pescatarian|married|single|divorced|widowed)(?:$| with | since | for ))"
)
_REPHRASINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"^(?={_FRAGMENT})", "is "),
        (r"^based (?:in|out of) ", "live in "),
        (r"^have lived (?=.* (?:since|for) )", "live "),
        (r"^have worked (?=.* (?:since|for \d+) )", "work "),
        (r"^have been (?=a .* (?:since|for \d+) )", "is "),
        (
            r"^(?:think|find) (.+?) (?:is )?(?:disgusting|gross|boring|awful|terrible|annoying)$",
            r"not like \1",
        ),
        (r"^(?:think|find) (.+?) (?:is )?(?:delicious|great|wonderful|amazing|fun)$", r"like \1"),
        (r"^is (not )?a (cat|dog|coffee|tea|beach) (?:person|lover)$", r"\1like \2"),
        (r"^is (not )?a (coffee|tea|wine|beer) drinker$", r"\1drink \2"),
        (r"^is (not )?a (?:big |huge )?(\w+) (?:fan|lover|enthusiast)$", r"\1like \2"),
        (r"^is (?:a|the) (?:mother|father|parent) (?:of|to) (\d+)(?: child)?$", r"have \1 child"),
        (r"^(not )?like going to ", r"\1like "),
        (r"\bis un(?!employed|married|ited|der|iv)(?=\w{3,}(?:able|ed|ful|ar|ing|ant)\b)", "is not "),
        (r"^have (not )?(?:a |any |known )*(.*?) ?allergy(?: to)?\b", r"is \1allergic to \2"),
        (r"^not have (?:a |any |known )*(.*?) ?allergy(?: to)?\b", r"is not allergic to \1"),
        (r"^have not (?!been\b|\w+ed\b)", "not have "),
        (r"^quit (\w+ing\b.*?)(?: (?:last|in|\d+) .*)?$", r"not \1"),
        (r"^switched (?:from .{1,30} )?to (?!the \w+ (?:plan|team))", "use "),
        (r"^(not )?like (?:to go |going |to (?!be ))(?!to )", r"\1like "),
        (r"^(not )?want to (?:receive|get|see) ", r"\1want "),
        (r"^is (not )?(?=(?:learn|us|tak|train|play)ing )", r"\1"),
        (r"^(?:can|do) (?=like|have|live|work|eat|drink)", ""),
        (r" (?:because|since|so that|as it|, which) .*", ""),
    )
]
_BARE_TITLE = re.compile(r"((?:(?:a|senior|junior|lead|staff|software|data|product) ){0,3}\w+)(?: at |$)")


def rephrase(text: str) -> str:
    for pattern, replacement in _REPHRASINGS:
        text = pattern.sub(replacement, text).strip()
    if (found := _BARE_TITLE.match(text)) and is_title(found[1]):
        text = f"is a {text.removeprefix('a ')}"
    return text
