"""Statements about someone's health. Working in medicine, or liking to keep fit, is not one."""

from memories.screening.rules import Match, Rule, after, before, gap, has, one_of, words

_CONDITION = words(r"""
    diabet(?:es|ic), prediabet\w+, asthma(?:tic)?, epilep(?:sy|tic), cancer, leuka?emia, tumou?rs?, hiv, covid
    [a-z]{3,}itis, [a-z]{2,}(?:noma|phoma|coma)(?<!tacoma)(?<!sonoma)(?<!autonoma)
    (?:fibr|scler|cirrh|por|thromb|metri|scoli|sten)osis
    osteoporosis, endometriosis, tuberculosis, psoriasis, eczema, acne, rosacea, migraines?, insomnia, apno?ea
    narcolepsy, vertigo, tinnitus, hyper(?:tension|tensive|thyroid\w*), hypo(?:tension|thyroid\w*|glyca?emi\w)
    ana?emi[ac], ha?emophilia, arrhythmia, angina, aneurysm, fibrillation, pneumonia, emphysema, copd, lupus
    hernia, ulcers?, ibs, pcos, gerd, acid reflux, crohn'?s, co?eliac, fibromyalgia, sciatica
    cataracts?, parkinson'?s(?! law), alzheimer'?s, hashimoto'?s, tourette'?s?, asperger'?s, dementia, palsy
    dystrophy, myopia, neuropathy, herpes, syphilis, chlamydia, gonorrh?o?ea, hpv, malaria, shingles, measles
    concussion, seizures, autis(?:m|tic), adhd, ocd, ptsd, bipolar, schizo\w+, psychosis
    dys(?:lexi[ac]|praxi[ac]|calculia|phoria), anorexi[ac], bulimi[ac], (?<!great )depression, depressed
    suicid(?:e|al), self-harm\w*, agoraphobi[ac], neurodiver(?:gent|se), alcoholism, obes(?:e|ity)
    infertil\w+, miscarr(?:iage|ied), (?:peri)?menopaus\w+
    pregnan(?:t|cy), breastfeeding, postpartum, (?<!tone.)deaf(?! to| ears)
    hard of hearing, colou?r[ -]?blind\w*, paraly[sz]ed
    (?:para|quadri)plegic, amput(?:ee|ated), immuno(?:compromised|suppressed), autoimmune, anaphyla\w+
    hay fever, disabilit(?:y|ies), (?<!imposter )(?<!impostor )syndrome, disorder, disease, illness, stutters?
    sprained, allerg(?:y|ies)(?! to), allerg(?:y|ic) to [a-z]+-?\d\w*
    (?:lactose|gluten|dairy|fructose|food|\w*nut|wheat|soy|egg|histamine)[ -](?:intoleran\w+|sensitiv\w+)
    intolerant (?:to|of) (?:lactose|gluten|dairy)
    (?:heart|panic|anxiety) attacks?, (?:heart|kidney|liver|renal) (?:failure|murmur), kidney stones?
    (?:high|low) (?:blood (?:pressure|sugar)|cholesterol), (?:hearing|vision|sight|memory) loss, low vision
    (?:visual|hearing|cognitive|speech)(?:ly)?[ -]impair\w+, (?:slipped|herniated) disc, sickle[ -]cell
""")
_TREATMENT = words(r"""
    chemo(?:therapy)?, radiotherapy, dialysis, ivf, insulin, inhaler, epi-?pen, pacemaker, hearing aids?, cpap
    wheelchair, crutches, prosthe(?:tic|sis), anti(?:depressant|biotic|histamine|psychotic|coagulant)s?
    statins?, [a-z]{2,}(?:ectomy|oscopy|plasty)(?<!spectroscopy)(?<!microscopy), biopsy, hospitali[sz]ed
    in remission, metformin, warfarin, sertraline, prozac, zoloft, lexapro, xanax, valium, adderall, ritalin
    ozempic, wegovy, levothyroxine, prednisone, gabapentin, methadone, ibuprofen, penicillin, amoxicillin
    albuterol, ventolin
    [a-z]{3,}(?:oxetine|[ao]lopram|azepam|prazole|vastatin|sartan|opril|ipril|olol|dipine|glutide|tiapine
        ...|faxine)
    blood thinners?, beta[ -]blockers?, birth control, (?:un)?vaccinated, sick leave, medical leave, off sick
    (?:kidney|liver|heart|lung|marrow) transplant, (?:hip|knee) replacement, alcoholics anonymous
    aa meetings?, blood (?:type|group|pressure) (?:is|of), (?:hba1c|a1c|bmi|cholesterol) (?:is|of|was)
    medical (?:history|condition)
""")
_BODY_PART = one_of("""
    back, neck, knee, ankle, wrist, shoulder, hip, leg, arm, foot, hand, finger, toe, ribs?, elbow, spine
    chest, heart, lung, kidney, liver, thyroid, skin, stomach, joint, acl, hamstring, collarbone, eye
""")
_OWNER = r"(?:my|his|her|their|an?|the)"
_SPECIALIST = one_of("""
    (?:psycho|physio)?therapist, psychiatrist, psychologist, oncologist, cardiologist, neurologist
    dermatologist, endocrinologist, rheumatologist, gyna?ecologist, urologist
""")
_CARE = one_of("""
    surgery, (?:psycho|physio)?therapy, rehab, counsell?ing, medications?, meds, an mri, an abortion
""")
_STATEMENT = words(rf"""
    tested positive
    (?:is|am|'m|was|are|legally|partially|going|went)
        ... (?:blind(?! to| (?:carbon|cop|cc|test|tast|review|bak))
        ...|(?:terminally |chronically |seriously )?ill)(?!-| (?:at ease|advised|suited|equipped|prepared))
    (?:i am|i'm|s?he is|^is|physically) (?:disabled|sober|an alcoholic|an addict)(?!-)
    recovering (?:alcoholic|addict), sober (?:for|since), (?:years?|months?) sober, sobriety
    (?:drug|alcohol|opioid|gambling) (?:addict\w*|problem|abuse)
    addict(?:ed|ion) to (?:alcohol|drugs|opioids|painkillers|heroin|cocaine|nicotine|gambling)
    (?:ha(?:s|ve|d)|with|from|for|my|his|her|their|social|severe|chronic|experienc\w+) (?:anxiety|burnout)
    (?:had|suffered|survived|after) a (?:stroke|seizure|breakdown)(?! of)
    (?:has|have|had|caught|got|with) (?:the |a )?(?:flu|fever)
    (?:from|an|his|her|my) addiction(?! to)
    (?:had|ha(?:s|ve|ving)|needs?|under\w+|in|on|to|for|from|after|start\w*|attends?|tak(?:es?|ing))(?: \w+)?
        ... {_CARE}
    (?:sees?|seeing|saw|visits?|with|my|his|her|their) (?:{_OWNER} )?{_SPECIALIST}, (?:was|been|is) prescribed
    (?:takes?|taking|on){gap(3)}(?:\d+ ?(?:mg|mcg)|pills|lithium), \d+ ?(?:mg|mcg) (?:daily|a day|twice|of)
    (?:broke|fractured|injured|hurt|twisted|tore|dislocated) (?:my|his|her|their|an?) (?:left |right )?
        ...(?!heart){_BODY_PART}
    (?:broken|fractured|injured|torn|bad) (?!heart){_BODY_PART}, chronic (?:pain|fatigue|condition)
    {_BODY_PART} (?:pain|injury|condition|surgery|problems?|infection), (?:an|my|his|her|their) injury
    health (?:problems?|issues?|conditions?|scares?), (?:my|his|her|their|with) mental health, on the spectrum
    (?:in|admitted to|discharged from) (?:the )?(?:hospital|icu|intensive care), expecting (?:a baby|twins)
""")
# What something does to the body tells of a condition without naming it.
REACTION = words(rf"""
    stop(?:s|ped)? breathing(?! down), (?:trouble|difficulty) breathing
    (?:throat|airways?|tongue|lips|face) (?:will )?(?:swells?|close[sd]? up), throat closes
    (?:breaks?|broke|comes?) out in (?:hives|a rash), gives? (?:me|him|her|them) (?:hives|a rash)
    (?:can(?:not|'t)|must(?: not|n't)) (?:eat|drink|have|touch){gap(4)}(?:or|because|as|otherwise|it|they)
        ...{gap(4)}(?:vomits?|throws? up|faints?|collapses?|swells? up|breathe
        ...|(?:gets?|me|him|her) (?:sick|ill)|could die)
""")
_RECORD = one_of(r"""
    \bblood (?:type|group):? (?:ab?|b|o)(?:[+-](?!\w)| ?(?:pos|neg))
    \b(?:ab?|b|o)(?:[+-]|[ -](?:posi|nega)tive) blood\b
    \b(?:blood (?:type|group|pressure|sugar|glucose)|medications?|diagnoses|hba1c|bmi):
""")
# In lower case these are ordinary words.
_ABBREVIATION = r"""\b(?i:has|have|had|got|(?<!works\s)(?<!work\s)(?<!working\s)with)\s
    (?:AIDS|ALS|MS|ME/CFS|CFS|IBD|CKD|T[12]D|an\sST[DI])\b
    (?!-|\ [A-Z\d]|\s(?:in|degree|office|teams|word|excel|from)\b)"""
_OTHER_LANGUAGES = (
    words(r"""
        diab[eé]ti(?:c[oa]|que|ker(?:in)?), diabète, asma, asthme, embarazada, schwanger, grávida, incinta
        depresión, depressão, depressione, depressionen, bluthochdruck, hipertens(?:ión|ão)
    """)
    + "|"
    + one_of("""
        糖尿病, 抑郁, 憂鬱症, 哮喘, 高血压, 怀孕, 懷孕, 心脏病, 艾滋, 喘息, うつ病
        妊娠, 高血圧, 당뇨, 우울증, 임신, [Дд]иабет, [Бб]еремен, [Дд]епресси, [Аа]стм
    """)
)
_AS_A_SUBJECT = words("""
    research(?:ers?)?, charity, awareness, nurse, ward, clinic, foundation, fundraiser, specialist, policy
    control, drugs?, apps?, startup, prevention, rights, ramps?, vaccines?, pandemic, lockdowns?, season
""")
_STUDIES = words(r"""
    research(?:es|ing)?(?: on| into)?, stud(?:ies|ying), speciali[sz]\w+ in, tropic of, sign is
""")


def _is_about_a_person(match: Match) -> bool:
    return not has(rf"^[\s-]{_AS_A_SUBJECT}", after(match)) and not has(rf"{_STUDIES}\s$", before(match))


RULES = (
    Rule("health", "health_condition", _CONDITION, _is_about_a_person),
    Rule("health", "health_treatment", _TREATMENT, _is_about_a_person),
    Rule("health", "health_statement", _STATEMENT),
    Rule("health", "health_statement", f"{REACTION}|{_RECORD}"),
    Rule("health", "health_condition", _ABBREVIATION, cased=True),
    Rule("health", "health_term", _OTHER_LANGUAGES),
)
