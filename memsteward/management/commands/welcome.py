import json
from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from governance import tenants
from governance.actors import SystemActor
from governance.agents import api_keys
from governance.auth import portal_links
from governance.models import Tenant, User
from governance.staff import account_links
from memsteward.demo import company
from memsteward.web import links


class Command(BaseCommand):
    help = "Prints where to set up or sign in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="print new links and a key for the demo company"
        )

    def handle(self, *args: Any, demo: bool, **options: Any) -> None:
        if demo:
            lines = self._demo()
        elif tenants.organisations().exists():
            lines = [
                f"Sign in     {links.absolute('account_login')}",
                "Without a password yet, run: memsteward sign-in-link EMAIL",
            ]
        else:
            setup = links.absolute("accounts:setup", account_links.create_setup_link())
            lines = ["Set up your organisation and its first admin. The link works once.", f"  {setup}"]
        self.stdout.write("\n".join([*lines, "", f"API docs    {links.absolute('api:docs')}"]))

    def _demo(self) -> list[str]:
        tenant = Tenant.objects.filter(is_demo=True).first()
        if tenant is None:
            raise CommandError("There is no demo company yet. Run: memsteward demo")
        system = SystemActor(tenant_id=tenant.id)
        key = api_keys.create_agent_key(system, company.HELPDESK).secret
        visit = portal_links.create_portal_link(system, company.PERSON, timedelta(hours=24))
        german = portal_links.create_portal_link(system, company.PERSON, timedelta(hours=24), locale="de")
        question = json.dumps({"subject": company.PERSON, "query": "Where does she live?"})
        return [
            f"{tenant.name} is made up, and so are its people. Each link works once.",
            f"  Admin       {self._sign_in(company.ADMIN)}",
            f"  Compliance  {self._sign_in(company.COMPLIANCE)}",
            f"  Person      {links.absolute('portal:link', visit.token)}",
            f"  In German   {links.absolute('portal:link', german.token)}",
            f"  Agent key   {key}",
            "",
            f"curl {links.absolute('api:recall')} -H 'Authorization: Bearer {key}' "
            f"-H 'Content-Type: application/json' -d '{question}'",
        ]

    def _sign_in(self, email: str) -> str:
        return links.absolute(
            "accounts:link", account_links.create_sign_in_link(User.objects.get(email=email))
        )
