"""The memories that a model is shown beside a conversation, so that it can update them or leave them."""

from collections.abc import Sequence
from itertools import islice
from uuid import UUID

from django.utils import timezone

from governance import policy
from governance.actors import AgentActor
from governance.models import Owner, Purpose
from governance.people.choices import choices_of
from governance.vocabulary import Sensitivity
from memories.access.allowance import Allowance
from memories.language import embedding, search_terms, sentences
from memories.search import cache
from memories.search.ranking import Ranking
from memories.versions.snapshots import Snapshot

_MOST = 20


def related(agent: AgentActor, subject_id: UUID, purpose: Purpose, said: Sequence[str]) -> list[Snapshot]:
    """Return the person's nearest everyday memories, of those that the agent could recall."""
    text, now = "\n".join(said), timezone.now()
    index = cache.index_of(Owner.objects.get(id=subject_id))
    matches = index.match(dict.fromkeys(search_terms.words(text))).with_meaning(embedding.embed(text))
    everyday = agent.sensitivities & {Sensitivity.NORMAL}
    allowance = Allowance(policy.active(), purpose, choices_of(subject_id), everyday, now)

    def is_allowed(memory: Snapshot) -> bool:
        return allowance.concerns(memory) and not allowance.objection_to(memory)

    hits = Ranking([matches], now).everything(is_allowed)
    allowed = (hit.memory for hit in hits if is_allowed(hit.memory))
    return list(islice((each for each in allowed if len(each.text) <= sentences.WINDOW), _MOST))
