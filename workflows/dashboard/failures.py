"""What a job's error means, and what to do about it. Only the error's type is kept, so this goes by that."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance import jobs
from governance.models import Job


@dataclass(frozen=True)
class Diagnosis:
    problem: StrOrPromise
    remedy: StrOrPromise


_NO_MAIL_SERVER = Diagnosis(
    _("The mail server could not be reached, or hung up."),
    _("Have the operator check the host, the port and the encryption in MEMSTEWARD_EMAIL_URL."),
)
_DATABASE = Diagnosis(
    _("The database was out of reach, full, or too busy."), _("Retry. If it fails again, tell the operator.")
)
_BY_ERROR = {
    "SMTPSenderRefused": Diagnosis(
        _("The mail server does not accept our sender address."),
        _(
            "Have the operator set MEMSTEWARD_EMAIL_FROM to an address that this server may send from, "
            "or add a sign-in to MEMSTEWARD_EMAIL_URL."
        ),
    ),
    "SMTPAuthenticationError": Diagnosis(
        _("The mail server refused our user name or password."),
        _("Have the operator correct them in MEMSTEWARD_EMAIL_URL."),
    ),
    "SMTPRecipientsRefused": Diagnosis(
        _("The mail server refused a recipient."),
        _("Check the addresses under Teams and staff, and that the server relays mail to their domains."),
    ),
    "SMTPDataError": Diagnosis(
        _("The mail server refused the message itself."),
        _("Its log says why. Often the sender’s domain is not verified, or a quota is used up."),
    ),
    "SMTPNotSupportedError": Diagnosis(
        _("The mail server lacks the encryption or the sign-in that we asked for."), _NO_MAIL_SERVER.remedy
    ),
    **dict.fromkeys(["SMTPConnectError", "SMTPServerDisconnected", "SMTPHeloError"], _NO_MAIL_SERVER),
    **dict.fromkeys(["OperationalError", "InterfaceError", "PoolTimeout"], _DATABASE),
    "Unreachable": Diagnosis(
        _("An outside service did not answer, or answered with an error."),
        _("Test it on its own page, which says more."),
    ),
    "Unavailable": Diagnosis(
        _("The language model could not be loaded."), _("Have the operator run memsteward fetch_model.")
    ),
    "MemoryError": Diagnosis(_("The worker ran out of memory."), _("Have the operator give it more.")),
}
_OF_THE_NETWORK = {"TimeoutError", "gaierror", "OSError", "SSLError", "SSLCertVerificationError"}
_UNFORESEEN = Diagnosis(
    _("It met an error that we did not foresee."),
    _("Retry. If it fails again, the operator finds the cause in the worker’s log, under the job’s id."),
)


def diagnose(job: Job) -> Diagnosis | None:
    if not job.last_error or job.status == Job.Status.COMPLETED:
        return None
    is_network = job.last_error in _OF_THE_NETWORK or job.last_error.startswith("Connection")
    if is_network and job.kind in jobs.KINDS and jobs.KINDS[job.kind].sends_mail:
        return _NO_MAIL_SERVER
    return _BY_ERROR.get(job.last_error, _UNFORESEEN)
