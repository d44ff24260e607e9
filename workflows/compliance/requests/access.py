"""Which requests an actor can name."""

from contextlib import suppress
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.actors import Actor, AgentActor, PersonActor, SystemActor
from governance.errors import Invalid
from governance.models import Departure, Subject
from governance.models.base import found
from governance.people import owners
from governance.people.identifiers import sure_forms
from governance.people.subjects import bearers, find_all, lookups_of, spellings
from governance.permissions import Permission
from workflows.compliance.requests import twins
from workflows.models.erasure import Erasure
from workflows.models.privacy import PrivacyRequest

# A person holds consents:write, and so does a host that passes on what they ask.
FILE = (
    Permission.REQUESTS_WRITE,
    Permission.SUBJECTS_ERASE,
    Permission.CONSENTS_WRITE,
    Permission.REQUESTS_ACCESS,
)
FOLLOW = (Permission.REQUESTS_READ, *FILE)


def visible_requests(actor: Actor) -> QuerySet[PrivacyRequest]:
    """Staff see the register, a person their own requests, and an agent those that it filed."""
    actor.require(*FOLLOW)
    requests = PrivacyRequest.objects.all()
    if isinstance(actor, AgentActor):
        requests = requests.filter(filed_by_id=actor.id)
        if not (actor.can(Permission.SUBJECTS_ERASE) or actor.can(Permission.CONSENTS_WRITE)):
            requests = requests.filter(type__in=[PrivacyRequest.Type.ACCESS, PrivacyRequest.Type.PORTABILITY])
    if isinstance(actor, PersonActor) or actor.subject_id:
        requests = requests.filter(subject_id=actor.subject_id)
    return requests


def access_request(actor: Actor, request_id: UUID) -> PrivacyRequest:
    return found(visible_requests(actor).filter(id=request_id).first())


def find_request(request_id: UUID) -> PrivacyRequest | None:
    """This checks no permission. It is for callers that have checked one, or a link's signature."""
    return PrivacyRequest.objects.filter(id=request_id).first()


def open_requests(actor: Actor) -> QuerySet[PrivacyRequest]:
    return visible_requests(actor).filter(PrivacyRequest.OPEN)


def due_next(actor: Actor) -> QuerySet[PrivacyRequest]:
    return open_requests(actor).order_by("due_on")


def newest_matching(actor: Actor, query: str) -> QuerySet[PrivacyRequest]:
    return search(actor, query).order_by("-created_at")


def search(actor: Actor, query: str) -> QuerySet[PrivacyRequest]:
    """Find requests by a person's id, by their reference, or by their own number."""
    everything = visible_requests(actor)
    if not query:
        return everything
    matching = twins.with_reference(everything, query)
    with suppress(Invalid):  # it could not be anyone's id
        matching |= requests_of(actor, query)
    return matching | everything.filter(id__istartswith=query) if len(query) == 8 else matching


def to_know_of(actor: PersonActor, person: Subject) -> QuerySet[PrivacyRequest]:
    """Return those that restrict the person's data, or wait for their answer."""
    return visible_requests(actor).filter(
        Q(id__in=person.restricted_by) | Q(clarification_asked_on__isnull=False)
    )


def pending_erasure(person: Subject) -> PrivacyRequest | None:
    return _erasures_of(person).filter(PrivacyRequest.OPEN, id__in=person.restricted_by).first()


def earlier_erasures(person: Subject) -> QuerySet[PrivacyRequest]:
    """Return those that were carried out before the person came back under the same id."""
    return _erasures_of(person).exclude(subject_id=person.id).filter(id__in=Erasure.objects.values("id"))


def _erasures_of(person: Subject) -> QuerySet[PrivacyRequest]:
    asked = PrivacyRequest.objects.filter(lookup=person.lookup, type=PrivacyRequest.Type.ERASURE)
    return asked.order_by("-created_at")


def requests_of(actor: Actor, external_id: str) -> QuerySet[PrivacyRequest]:
    """Find requests by any id of a person, also after their erasure."""
    lookups = lookups_of(actor, external_id)
    departed = Departure.objects.filter(lookup__in=lookups, own_lookup__isnull=False)
    own = [*bearers(lookups).values_list("lookup", flat=True), *departed.values_list("own_lookup", flat=True)]
    return visible_requests(actor).filter(Q(lookup__in=[*lookups, *own]) | Q(given_lookup__in=lookups))


def others_of(actor: Actor, request: PrivacyRequest) -> QuerySet[PrivacyRequest]:
    """Return the other requests of its person, or under the id that it gave."""
    lookups = [each for each in (request.lookup, request.given_lookup) if each]
    theirs = Q(lookup__in=lookups) | Q(given_lookup__in=lookups)
    return visible_requests(actor).filter(theirs).exclude(id=request.id).order_by("-created_at")


def locked(request_id: UUID) -> PrivacyRequest:
    """Lock the person, if they still exist, and then the request. Every change takes them in this order."""
    if subject := subject_of(found(find_request(request_id))):
        owners.lock(subject.id)
    return found(PrivacyRequest.objects.select_for_update(no_key=True).filter(id=request_id).first())


def locked_request(actor: Actor, request_id: UUID) -> PrivacyRequest:
    return locked(access_request(actor, request_id).id)


def subject_of(request: PrivacyRequest) -> Subject | None:
    return Subject.objects.filter(id=request.subject_id).first() if request.subject_id else None


def ids_of(request: PrivacyRequest) -> list[str]:
    """Return every id of the request's person, and the one that it came under, unless they are forgotten."""
    subject = subject_of(request)
    known = spellings(subject) if subject else []
    ids = [*known, *filter(None, [request.stranger])]
    # A store may keep an address in lower case, and a number in its international form.
    forms = [form for each in ids for form in sure_forms(each).values() if form not in ids]
    bearer_of = find_all(SystemActor(tenant_id=request.tenant_id), forms)
    return list(dict.fromkeys([*ids, *(each for each in forms if bearer_of.get(each, subject) == subject)]))
