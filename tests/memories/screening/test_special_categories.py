"""The examples are model-labelled."""

import pytest

from memories.screening import Family, screen

FOUND = {
    "health": [
        "Allergic to peanuts",
        "I have type 2 diabetes",
        "Maria was diagnosed with lupus last year",
        "Takes sertraline every morning",
        "Takes 20 mg of something for sleep",
        "Is lactose intolerant",
        "Is 14 weeks pregnant",
        "Sees a therapist on Mondays",
        "Had knee surgery in May",
        "Uses a wheelchair",
        "Struggles with anxiety",
        "Has been sober for three years",
        "Broke her ankle skiing",
        "He has MS",
        "Has high blood pressure",
        "Is HIV positive",
        "I'm on medication for my thyroid",
        "Is recovering from a heart attack",
        "我对坚果过敏",
        "ナッツアレルギーがあります",
        "Soy alérgica al marisco",
        "Ich bin schwanger",
        "Je suis diabétique",
        "У меня аллергия на орехи",
    ],
    "religion": [
        "Is Muslim",
        "I'm a practising Catholic",
        "Dana is Jewish and keeps kosher",
        "Goes to church every Sunday",
        "Fasts during Ramadan",
        "Is an atheist",
        "Converted to Buddhism",
        "Religion: Sikh",
        "Only eats halal",
        "As a Christian, I rest on Sundays",
        "Je suis musulman",
        "我是基督徒",
    ],
    "politics": [
        "Votes Labour",
        "I voted for Trump",
        "Is a registered Democrat",
        "Supports the Green Party",
        "I'm conservative",
        "Leans left",
        "Is a member of the SPD",
        "Is pro-choice",
    ],
    "union": [
        "Is a union member",
        "Joined the teachers' union",
        "Is the shop steward",
        "Belongs to a trade union",
        "Is a member of Unison",
        "Ist in der Gewerkschaft",
    ],
    "ethnicity": [
        "Is African American",
        "I'm Black",
        "Is of Korean descent",
        "She is a Black woman",
        "Ethnicity: Han",
        "Identifies as Latina",
        "Is Roma",
    ],
    "sexuality": [
        "Is gay",
        "I'm bisexual",
        "Came out as a lesbian",
        "Sam is a trans man",
        "Is in a same-sex relationship",
        "I am straight",
        "Ich bin schwul",
    ],
    "genetic": [
        "Carries the BRCA1 mutation",
        "Took a DNA test",
        "Is a carrier of cystic fibrosis",
        "Has a genetic predisposition to clots",
    ],
    "biometric": [
        "Her fingerprint is enrolled for the lab door",
        "Has a voiceprint on file",
        "Did an iris scan at the border",
    ],
}
NEAR_MISSES = [
    "Works in healthcare",
    "Is a nurse at the hospital",
    "Works in a hospital",
    "Works in cancer research",
    "Is a physiotherapist",
    "Is vegetarian",
    "Is addicted to podcasts",
    "The feature is disabled",
    "Had a stroke of luck",
    "Has MS Teams",
    "Is sick of meetings",
    "Read about the Great Depression",
    "Lives in Tacoma",
    "Lives near Union Square",
    "Is a member of a credit union",
    "Portugal joined the European Union in 1986",
    "Drinks black coffee",
    "Her car is black",
    "The estimate is conservative",
    "Voted for pizza",
    "Christian is her manager",
    "My name is Christian",
    "Lives on Church Street",
    "Is cloud agnostic",
    "Visited a Buddhist temple in Kyoto",
    "Likes Asian food",
    "Her favourite food is Asian",
    "The road is straight",
    "Speaks Arabic",
    "Is Portuguese",
    "Uses Power BI",
    "Studies genetic algorithms",
    "The SSH fingerprint changed",
    "The race is on Sunday",
    "Has faith in the team",
    "Prefers non-alcoholic drinks",
]


def types(text):
    return {finding.type for finding in screen(text) if finding.family is Family.SPECIAL_CATEGORY}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in FOUND for text in FOUND[kind]])
def test_a_category_is_found(kind, text):
    assert kind in types(text)


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_the_same_words_in_other_senses_pass(text):
    assert types(text) == set()
