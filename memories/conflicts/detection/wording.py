"""Picks one way of saying each thing, so that the rules need to know only that one."""

from memories.conflicts.detection.words import listed, rows

# Each row is what we say, a colon, and what it stands for. The first row is what we leave out.
_TABLE = """
    : really very quite absolutely truly totally definitely actually currently now nowadays these_days
    ... at_the_moment at_present right_now just also too please always usually normally generally typically
    ... mostly mainly regularly often still strongly strictly happily recently completely extremely highly
    ... a_lot very_much at_all anymore any_more these_days exactly from_now_on deeply severely proudly
    ... going_forward strict big_time
    not: never no no_longer do_not none neither non
    not like: hate dislike detest loathe despise can_not_stand can_not_bear is_not_a_fan_of is_not_into
    ... is_not_a_big_fan_of not_a_fan_of is_not_fond_of is_not_keen_on do_not_care_for is_no_fan_of
    not use: avoid avoid_using
    like: love enjoy adore is_a_fan_of is_a_big_fan_of is_a_huge_fan_of big_fan_of is_fond_of is_keen_on
    ... is_into is_passionate_about is_crazy_about
    want: would_like wish ask_for expect
    prefer: would_rather would_prefer favour favor have_a_preference_for
    over: rather_than instead_of
    favourite: favorite fave favourite_kind_of favorite_kind_of favourite_type_of favorite_type_of
    main: primary
    live: reside is_living is_based is_residing have_been_living is_settled
    can not: not_can
    live in: is_based_out_of live_out_of home_city_is home_is_in
    ... is_a_resident_of location_is current_city_is make_her_home_in make_his_home_in make_my_home_in
    moved: relocated have_moved have_relocated emigrated
    work: is_working is_employed have_been_working
    work at: is_employed_by work_for is_working_for employer_is is_an_employee_of have_a_job_at
    was born in: birth_year_is year_of_birth_is birthplace_is
    nickname is: preferred_name_is
    concise: to_the_point
    detailed: in_depth
    leave: depart
    dayfirst: dd_mm_yyyy
    monthfirst: mm_dd_yyyy
    yearfirst: yyyy_mm_dd
    work as: job_is occupation_is profession_is job_title_is role_is have_a_job_as
    manager is: report_to
    manager: boss supervisor line_manager
    name is: is_called is_named
    spouse is: is_married_to
    surname: last_name family_name
    name: first_name full_name given_name
    is from: come_from is_originally_from hail_from originally_from hometown_is home_town_is
    grew up: was_raised
    have: have_got possess
    quit: stopped gave_up given_up have_quit have_stopped have_given_up
    not smoke: is_a_non_smoker is_a_nonsmoker is_not_a_smoker
    smoke: is_a_smoker is_a_heavy_smoker
    not drink alcohol: is_teetotal is_a_teetotaller is_a_teetotaler is_sober
    speak: is_fluent_in can_speak
    study: is_studying major_in is_majoring_in major_is
    afraid: scared terrified frightened
    is afraid of: fear have_a_fear_of
    can: is_able_to know_how_to is_allowed_to is_permitted_to
    can not: is_unable_to may_not is_not_allowed_to is_not_able_to
    must: have_to need_to is_required_to
    need: require
    allowed: permitted
    not agree: disagree
    not trust: distrust mistrust
    not approve: disapprove
    is not available: is_busy
    available on: free_on
    optin: opted_in opted_in_to opted_into opt_in subscribed_to
    optout: opted_out opted_out_of opt_out unsubscribed_from
    dayshift: day_shift
    nightshift: night_shift
    called: addressed_as named
    not allowed: forbidden prohibited banned disallowed
    required: mandatory compulsory obligatory
    answer: reply response respond explanation
    child: kid
    mother: mom mum
    father: dad
    film: movie
    colour: color
    grey: gray
    bike: bicycle
    flat: apartment
    car: vehicle automobile
    autumn: the_fall
    football: soccer
    math: mathematics
    food: cuisine
    email: e_mail email_address e_mail_address
    phone number: mobile_number telephone_number cell_number
    phone: smartphone telephone cellphone mobile_phone cell_phone
    timezone: time_zone
    native language: mother_tongue first_language
    birthday: date_of_birth birth_date
    standup: stand_up
    repo: repository
    pr: pull_request merge_request
    deploy: deployment
    kept: retained
    keep: retain
    start: begin
    buy: purchase
    wake: wake_up get_up
    sleep: go_to_bed go_to_sleep bedtime_is
    earn: salary_is annual_salary_is
    limit: not_exceed limited capped cap maximum max at_most up_to no_more_than
    minimum: at_least
    above: more_than greater_than exceeding >
    below: under less_than fewer_than <
    due: deadline must_be_paid payable
    enabled: turned_on switched_on activated
    disabled: turned_off switched_off deactivated
    fulltime: full_time
    parttime: part_time
    lefthanded: left_handed
    righthanded: right_handed
    earlybird: morning_person early_bird early_riser
    nightowl: night_owl night_person evening_person
    remote: remotely from_home
    onsite: on_site from_the_office in_the_office in_office in_person
    unemployed: out_of_work jobless between_jobs
    bullet: bullet_point bulleted_list bullet_list
    exercise: work_out
    eur: € euro
    usd: $ dollar
    gbp: £
    percent: % per_cent
    daily: every_day each_day once_a_day nightly every_night
    weekly: every_week each_week once_a_week
    fortnightly: biweekly every_other_week every_two_weeks every_2_weeks
    monthly: every_month each_month once_a_month
    yearly: annually every_year each_year once_a_year
    hourly: every_hour
    2 time: twice
    12 pm: noon midday
"""
_LONGEST = 6
_STANDARD = {
    tuple(variant.split()): standard.split()
    for standard, _, variants in (row.partition(":") for row in rows(_TABLE))
    for variant in listed(variants)
}
_FIRST_WORDS = {variant[0] for variant in _STANDARD}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: n for n, word in enumerate(f"{_SMALL} sixteen seventeen eighteen nineteen".split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
}
_FACTORS = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}


def standardise(words: list[str]) -> list[str]:
    # Twice, because leaving out a word can complete a phrase: "is currently living".
    return _in_digits(_replaced(_replaced(words)))


def _replaced(words: list[str]) -> list[str]:
    result, at = [], 0
    while at < len(words):
        lengths = range(min(_LONGEST, len(words) - at), 0, -1) if words[at] in _FIRST_WORDS else ()
        length = next((n for n in lengths if tuple(words[at : at + n]) in _STANDARD), 0)
        result += _STANDARD[tuple(words[at : at + length])] if length else [words[at]]
        at += length or 1
    return result


def _in_digits(words: list[str]) -> list[str]:
    result: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        if word in _FACTORS and result and result[-1].isdecimal() and len(result[-1]) < 10:
            result[-1] = str(int(result[-1]) * _FACTORS[word])
        elif 0 < _NUMBERS.get(word, 0) < 10 and _NUMBERS.get(before, 0) >= 20:
            result[-1] = str(_NUMBERS[before] + _NUMBERS[word])
        else:
            result.append(str(_NUMBERS.get(word, word)))
    return result
