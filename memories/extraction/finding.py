"""From a conversation to candidates for memories, with a model or without one. Nothing here is stored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cached_property
from operator import attrgetter

from django.utils import timezone

from governance.models import ModelEndpoint, Purpose
from memories.conflicts.detection import Relation, compare
from memories.extraction import asking, statements
from memories.extraction.skips import Skip
from memories.extraction.statements import Sentence
from memories.language import days, embedding, encoder, keywords, search_terms
from memories.language.features import unit_rows
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind

OTHER = "other_user"  # the role of a turn by someone else in a chat of several
CONTEXT = "context"  # the use of a turn that has been learned from before
MAX_CANDIDATES = 200
AFTERMATH = timedelta(days=3)  # for which a plan outlives its day, so that one can ask how it went

_NOT_FOR_THE_MODEL = {Skip.WITHHELD, Skip.SEVERAL_SPEAKERS}
_THEIR_WORDS = {None, Skip.NOT_LASTING, Skip.NOT_CHOSEN}
_BACKS = 0.5  # the least cosine of a model's wording and the sentence that it quotes
_ON_TOPIC = 0.27
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, repr=False)
class Candidate:
    text: str
    said_at: datetime
    is_own: bool = False  # the person's words say it
    kind: Kind | None = None
    ends_at: datetime | None = None
    replaces: tuple[str, int] | None = None  # a memory's id and version


class Conversation:
    def __init__(self, turns: Sequence[dict[str, str]], handed_in: datetime, purpose: Purpose) -> None:
        """Raises `encoder.Unavailable`."""
        self._turns, self._purpose = turns, purpose
        self._theirs = [position for position, turn in enumerate(turns) if turn["role"] == "user"]
        self._times = [datetime.fromisoformat(turn.get("said_at", handed_in.isoformat())) for turn in turns]
        self.sentences = statements.choose([turns[position]["content"] for position in self._theirs])
        for each in self.sentences:
            if each.skip in _THEIR_WORDS and turns[self._theirs[each.turn]].get("use") == CONTEXT:
                each.skip = Skip.EARLIER
        lasting = [each for each in self.sentences if each.skip is None]
        for sentence, is_barred in zip(lasting, self._barred([each.text for each in lasting]), strict=True):
            sentence.skip = Skip.PURPOSE if is_barred else None

    def by_classifiers(self) -> list[Candidate]:
        kept = [each for each in self.sentences if each.skip is None]
        return _distinct([self._dated(Candidate(each.text, self._when(each), True), each) for each in kept])

    def by_model(self, endpoint: ModelEndpoint, known: Sequence[Snapshot], wishes: str) -> list[Candidate]:
        proposals = asking.ask(
            endpoint, self._for_the_model(), [each.text for each in known], self._purpose, wishes
        )
        proposals, candidates, used = proposals[:MAX_CANDIDATES], [], set()
        for proposal, is_barred in zip(
            proposals, self._barred([each.text for each in proposals]), strict=True
        ):
            source = self._quoted(proposal.quote)
            if is_barred or (source and source.skip not in _THEIR_WORDS):
                continue
            old = None if proposal.replaces is None else known[proposal.replaces]
            candidate = Candidate(
                proposal.text,
                self._when(source) if source else self._likeliest_time(proposal.text),
                is_own=source is not None and _backs(source, proposal.text),
                replaces=(str(old.id), old.version) if old else None,
            )
            candidates.append(self._dated(candidate, source) if source else candidate)
            used.add(source)
        for each in self.sentences:
            if each.skip in _THEIR_WORDS:
                each.skip = None if each in used else Skip.NOT_CHOSEN
        return _distinct(candidates)

    def _when(self, sentence: Sentence) -> datetime:
        return self._times[self._theirs[sentence.turn]]

    def _for_the_model(self) -> list[dict[str, str]]:
        contents = [turn["content"] for turn in self._turns]
        for each in self.sentences:
            if each.skip in _NOT_FOR_THE_MODEL:
                position = self._theirs[each.turn]
                contents[position] = contents[position].replace(each.said, "[left out]")
        return [
            {"role": turn["role"], "date": timezone.localdate(said_at).isoformat(), "content": content}
            for turn, said_at, content in zip(self._turns, self._times, contents, strict=True)
            if turn["role"] != OTHER and turn.get("use") != CONTEXT
        ]

    def _quoted(self, quote: str) -> Sentence | None:
        """Return the person's sentence that holds the quote, or with which the quote begins."""
        wanted = _plain(quote)
        said, turns = self._folded if wanted else ([], [])
        inside = (each for each, plain in said if wanted in plain)
        across = [each for each, plain in said if plain and plain in wanted and wanted in turns[each.turn]]
        return next(inside, None) or min(across, key=lambda each: each.skip is not None, default=None)

    @cached_property
    def _folded(self) -> tuple[list[tuple[Sentence, str]], list[str]]:
        said = [(each, _plain(each.said)) for each in reversed(self.sentences)]
        return said, [_plain(self._turns[position]["content"]) for position in self._theirs]

    def _likeliest_time(self, text: str) -> datetime:
        """Date it by the turn that has most of its words. In doubt, the earlier counts."""
        terms = set(keywords.terms(text))
        turns = sorted(
            (self._times[at], set(keywords.terms(self._turns[at]["content"]))) for at in self._theirs
        )
        complete = [said_at for said_at, theirs in turns if terms and terms <= theirs]
        return complete[-1] if complete else max(turns, key=lambda turn: len(terms & turn[1]))[0]

    def _dated(self, candidate: Candidate, sentence: Sentence) -> Candidate:
        """Write out the day that "tomorrow" means, and let a plan end soon after it."""
        today, past = timezone.localdate(candidate.said_at), sentence.probability("past")
        is_event = sentence.probability("dated") > sentence.probability("keep")
        period = days.named(sentence.said, today, past=past > 0.5) if is_event else None
        if period is None:
            return replace(candidate, kind=Kind.PREFERENCE if sentence.probability("like") > 0.5 else None)
        when = f"{period.first}" if period.first == period.last else f"{period.first} – {period.last}"
        end = timezone.make_aware(datetime.combine(period.last, time.max)) + AFTERMATH
        text = re.sub(r"(?=[.!。]*\Z)", f" ({when})", candidate.text, count=1)
        return replace(
            candidate,
            text=candidate.text if _ISO_DATE.search(candidate.text) else text,
            kind=Kind.EPISODE,
            ends_at=end if period.last >= today and past < 0.5 else None,
        )

    def _barred(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text resembles a topic that the purpose never remembers."""
        topics = [each for each in self._purpose.never_remember.splitlines() if each.strip()]
        if not (topics and texts):
            return [False] * len(texts)
        asked = [unit_rows(each) for each in embedding.turned(topics)]
        words = [search_terms.words(topic, query=True) for topic in topics]

        def is_barred(text: str, reading: encoder.Reading) -> bool:
            forms = {form for word in search_terms.words(text) for form in word}
            has_words = any(topic and all(not forms.isdisjoint(word) for word in topic) for topic in words)
            return has_words or any(each @ unit_rows(reading.vector) >= _ON_TOPIC for each in asked)

        return list(map(is_barred, texts, encoder.read(texts, "conversations")))


def _backs(sentence: Sentence, text: str) -> bool:
    """Whether the person's sentence says what the model made of it: its sense, its names and its numbers."""
    text = _ISO_DATE.sub("", text)
    values = [each for each in re.findall(r"\d+|(?<=\s)\w+", text) if each.isdigit() or each[0].isupper()]
    if any(search_terms.fold(each) not in search_terms.fold(sentence.said) for each in values):
        return False
    theirs, ours = encoder.read([sentence.said, text], "conversations")
    cosine = float(unit_rows(theirs.vector) @ unit_rows(ours.vector))
    judgement = compare(sentence.said, text, cosine)
    denies = judgement is not None and judgement.relation == Relation.CONTRADICTION
    return cosine >= _BACKS and not denies and not ours.holds("claim") and not sentence.text.endswith("?")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", search_terms.fold(text)))


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    latest = {each.text: each for each in sorted(candidates, key=attrgetter("said_at"))}
    return list(latest.values())[:MAX_CANDIDATES]
