from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from governance.models import User
from governance.staff.account_links import create_sign_in_link
from memsteward.accounts import second_factor
from memsteward.web import links


class Command(BaseCommand):
    help = (
        "Prints a link that signs a member of staff in once, within 24 hours, and lets them set a password."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--reset-second-factor", action="store_true", help="also remove their authenticator app and codes"
        )

    def handle(self, *args: Any, email: str, reset_second_factor: bool, **options: Any) -> None:
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            raise CommandError(f"No account has the address {email}. Invite or provision them first.")
        if reset_second_factor:
            second_factor.reset(user)
        self.stdout.write(links.absolute("accounts:link", create_sign_in_link(user)))
