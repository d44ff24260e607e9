"""The special categories of GDPR article 9.

Most of their words have harmless uses too ("black coffee", "a conservative estimate"), so those count only
where they describe a person.
"""

from memories.screening import health
from memories.screening.findings import Family, Finding, without_overlaps
from memories.screening.folding import Folded
from memories.screening.rules import END, START, Rule, apply, gap, one_of, words

_NOT_OF_A_THING = "".join(
    rf"(?<!{thing}\s)"
    for thing in ("name", "food", "cuisine", "music", "school", "city", "country", "art", r"\bit")
)
_IS = one_of(rf"""
    \b(?:i am|i'm|we are|we're|s?he's|{_NOT_OF_A_THING}is|identif(?:y|ies) as|(?:was )?raised(?: as)?|became
        ...|came out as)
    \bconsiders? (?:my|him|her|them)sel(?:f|ves), {START}as
""")
_PERSON_IS = one_of(rf"""
    \b(?:i am|i'm|we are|we're|s?he(?:'s| is)|they are|identif(?:y|ies) as|came out as), {START}is
    \b(?:user|customer|client|patient|wife|husband|partner|son|daughter|mother|father|family) is
""")
_QUALIFIER = one_of("""
    an?, not, very, openly, proud(?:ly)?, half, devout, practi[sc]ing, observant, lifelong, staunch
    registered
""")
_DEGREE = rf"(?:{_QUALIFIER}[\s-]){{0,3}}"
_PERSON = one_of("""
    man, woman, person, guy, girl, boy, male, female, family, parents, mother, father, american, activist
    voter, student, engineer, teacher, doctor, immigrant
""")
_AND_NO_NOUN = rf"(?:{END}|(?=\s(?:and|but|so|who|from|since|with|at|by|living|working|{_PERSON})\b))"
_POSSESSIVE = r"(?:\b(?:my|his|her|their|our)|'s)"


def _is(description: str, copula: str = _IS) -> str:
    return rf"{copula}\s{_DEGREE}{one_of(description)}\b{_AND_NO_NOUN}"


def _field(names: str) -> str:
    return rf"\b{one_of(names)}(?:\s?:|\sis\b)"


def _rule(category: str, name: str, *patterns: str) -> Rule:
    return Rule(category, name, "|".join(patterns))


_FAITH = one_of("""
    muslim, jew(?:ish)?, (?:roman )?catholic, protestant, hindu, buddhist, sikh, jain, mormon, baptist
    methodist, lutheran, anglican, presbyterian, evangelical, pentecostal, quaker, sunni, shia, baha'i, pagan
    wiccan, taoist
""")
_RELIGION = _rule(
    "religion",
    "religious_belief",
    _is(
        f"{_FAITH}, christian, agnostic, religious, (?:greek |russian |eastern )?orthodox(?: christian| jew)?"
    ),
    rf"\b(?:devout|practi[sc]ing|observant|born-again)\s(?:{_FAITH}|christian)",
    rf"\b(?:{_FAITH}|christian)\s(?:faith|beliefs?|upbringing|{_PERSON})\b",
    words(rf"""
        atheist, jehovah's witness(?:es)?, believes? in (?:god|allah|jesus|reincarnation), faith in god
        (?:convert(?:ed|ing)? to|practi[sc](?:es?|ing)|follows?)
            ... (?:islam|judaism|christianity|\w+(?:hism|duism|licism))
        (?:go(?:es|ing)?|went) to (?:the |a )?(?:church|mosque|synagogue|mass|gurdwara)
        goes to (?:the )?temple
        (?:attend(?:s|ed|ing)?|joined|member of|worships? at){gap(2)}(?:church|mosque|synagogue|mass|parish)
        (?:my|his|her|their|our) (?:church|mosque|synagogue|parish|rabbi|imam|pastor|religion|faith(?! in))
        (?:observ\w+|keeps?|fast(?:s|ing)?|celebrates?){gap(1)}
            ...(?:ramadan|shabbat|sabbath|lent|yom kippur|passover|eid)
        (?:keeps?|eats?|only|needs?|requires?|prefers?) (?:only )?(?:kosher|halal), prays, i pray(?! that)
        wears? (?:an? |the )?(?:hijab|niqab|kippah|yarmulke), bapti[sz]ed, religious (?:reasons|beliefs?)
        reads? the (?:bible|quran|koran|torah), bible study
    """),
    _field("religion, religious affiliation, faith"),
)

_PARTY = one_of("""
    democrats?, democratic party, republicans?, gop, labour, tor(?:y|ies), conservatives, lib dems?, greens
    (?:conservative|green|liberal|socialist|communist|libertarian|reform) party, snp, afd, cdu, spd, bjp
    trump, biden, harris, obama, brexit
""")
_POLITICS = _rule(
    "politics",
    "political_opinion",
    _is("""
        democrat, republican, tory, socialist, communist, marxist, libertarian, anarchist
        (?:left|right)[ -](?:wing|leaning), leftist, centrist, pro-(?:life|choice), social democrat
    """),
    _is("liberal, conservative, progressive", _PERSON_IS),
    words(rf"""
        vot(?:es?|ed|ing) (?:for |against )?(?:the )?
            ...(?:{_PARTY}|conservative|green|liberal|democratic|leave|remain)
        (?:support(?:s|er of)?|member of|donat\w+ to|campaign\w* for|joined|volunteers? for) (?:the )?{_PARTY}
        {_PARTY} (?:voter|supporter|member|activist), (?:conservative|liberal|green) voter
        politically (?:\w+al|conservative|left|right|progressive)
        leans? (?:left|right|liberal|conservative|democrat\w*|republican), voted for{gap(5)}election
        (?:supports?|opposes?|against) (?:abortion|gun control|the death penalty|immigration)
        political (?:views?|affiliation|beliefs?|leanings?|opinions?)
    """),
)

_UNION = _rule(
    "union",
    "union_membership",
    words(rf"""
        (?:trades?|labou?r) union(?:ists?)?
        (?<!credit )union (?:member(?:ship)?|rep(?:resentative)?|dues|steward|organi[sz]er)
        (?:member of|belongs? to|joined|active in|is in|am in|'m in){gap(3)}(?<!credit )(?<!european )
            ...(?<!student )union(?! (?:sq|st))
        (?:member of|belongs? to|joined) (?:the )?
            ...(?:teamsters|unison|unite|uaw|seiu|ig metall|ver\.di|cgt|sag-aftra)
        shop steward, unioni[sz]ed
    """),
)

_PEOPLE = one_of(r"""
    (?:african|asian|native|mexican|chinese|indian|arab)[ -]american, hispanic, latin[oax], caucasian
    biracial, mixed[ -]race, indigenous, aboriginal, roma(?:ni)?, maori, inuit, kurd(?:ish)?, arab
    (?:south |east )?asian, ashkenazi, afro-\w+, pacific islander, uyghur, sami, navajo, cherokee
    first nations
""")
_ETHNICITY = _rule(
    "ethnicity",
    "ethnic_origin",
    _is(_PEOPLE),
    _is("black, white, brown", _PERSON_IS),
    words(rf"""
        (?:{_PEOPLE}|black|white) (?:man|woman|person|male|female), (?:person|woman|man) of colou?r
        ethnically, of (?:\w+[ -]){{1,2}}(?:descent|ancestry)
        (?:{_PEOPLE}|\w+(?:an|ese|ish)) (?:ancestry|descent)
        (?:my|his|her|their|of|has|have) (?:{_PEOPLE}|\w+(?:an|ese|ish)) heritage
        ethnic (?:origin|background|group|minority)
    """),
    _field("ethnicity"),
    rf"\brace(?::|\sis)\s(?:{_PEOPLE}|black|white)\b",
)

_SEXUALITY = _rule(
    "sexuality",
    "sexual_orientation",
    _is("gay, bi, queer, trans, ace"),
    _is("straight", _PERSON_IS),
    words(rf"""
        lesbian, (?:bi|homo|hetero|pan|a|demi|trans)sexual, transgender, non-?binary, polyamorous, genderfluid
        (?:gay|queer|trans) (?:{_PERSON}|couple), (?:openly|as|being) (?:gay|queer|trans)
        same-sex (?:partner|relationship), sexual(?:ity| orientation| partners?|ly active), sex life
        gender (?:identity|transition), (?:(?:member|part) of the|identif(?:y|ies) as|is|am) lgbt\w*
        attracted to (?:men|women), in the closet{END}
        schwul, lesbisch, lesbian[ao], lesbienne, lésbica, (?:homo|bi)sexuel(?:l|le)?
        (?:soy|suis|sou|sono) gay
    """),
    one_of("同性恋, 同性戀, 双性恋, 同性愛, レズビアン, 동성애, [Лл]есбиянк, [Гг]омосексуал"),
)

# With a capital, the word describes a person whoever the subject is.
_CAPITALISED = Rule("ethnicity", "ethnic_origin", rf"\b[A-Z][a-z]+\sis\sBlack{END}", cased=True)

_GENETIC = _rule(
    "genetic",
    "genetic_data",
    words(rf"""
        brca ?[12]?, apoe ?e?[234]?, mthfr, 23andme, genotype, karyotype, factor v leiden, lynch syndrome
        (?:dna|genetic|genome|paternity) (?:test\w*|results?|profile|screening|sequenc\w+)
        (?:genetic|gene|hereditary)
            ... (?:mutation|variant|predisposition|condition|risk|marker|disorder|disease)s?
        genetically predisposed
        (?:carr(?:y|ies)|carrier (?:of|for)|has|have|inherited){gap(3)}(?:gene|allele)
        carrier (?:of|for) (?:the )?(?:cystic|sickle|tay|huntington|ha?emophilia|thalass)\w*, gentest
    """),
    one_of("基因检测, 基因突变, 遺伝子検査"),
)

_BIOMETRIC = _rule(
    "biometric",
    "biometric_data",
    words(r"""
        (?:fingerprint|iris|retinal?|face|facial|palm|vein)
            ... (?:scans?|templates?|data|geometry|embedding|pattern)
        (?:voice|face|palm) ?prints?, biometric(?:s| data| templates?| profile| id\w*)
        (?:enrolled|registered) (?:in|for|with) (?:facial|face|voice) recognition
        fingerprints? (?:is |are |was |were )?(?:enrolled|on file|registered|stored|taken)
    """),
    rf"(?:{_POSSESSIVE}|\buses(?:\sa)?)\sfingerprints?\b",
)

_RULES = (
    _GENETIC,
    *health.RULES,
    _RELIGION,
    _POLITICS,
    _UNION,
    _ETHNICITY,
    _CAPITALISED,
    _SEXUALITY,
    _BIOMETRIC,
)


def find(folded: Folded) -> list[Finding]:
    return without_overlaps(apply(Family.SPECIAL_CATEGORY, _RULES, folded))
