from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from governance.account_links import create_sign_in_link
from governance.models import User
from memsteward import links


class Command(BaseCommand):
    help = (
        "Prints a link that signs a member of staff in once, within 24 hours, and lets them set a password."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            raise CommandError(f"No account has the address {email}. Invite or provision them first.")
        self.stdout.write(links.absolute("accounts:link", create_sign_in_link(user)))
