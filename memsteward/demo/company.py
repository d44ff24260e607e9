"""Who works at the demo company. Everyone here is made up."""

from governance.agents.registry import AgentSpec
from governance.permissions import Permission, Role
from governance.policy.purposes import PurposeSpec
from governance.staff.members import Duties
from governance.vocabulary import Basis, Sensitivity, Source
from workflows.provisioning import AgentPlan, Plan, StaffPlan, TeamPlan

ADMIN = "ada@demo.example"
REVIEWER = "grace@demo.example"
COMPLIANCE = "carla@demo.example"
PERSON = "lena.sample"
HELPDESK, PLANNER, INBOX, LUNCH = "helpdesk", "planner", "inbox", "lunch"

SUPPORT = [
    PERSON,
    "omar.example",
    "mei.placeholder",
    "jonas.mock",
    "priya.specimen",
    "tomas.dummy",
    "zoe.fictional",
]
PLATFORM = ["ada.example", "kofi.madeup", "ines.pretend", "yuki.testcase", "ravi.imaginary", "nora.standin"]
FINANCE = ["bruno.notreal", "hana.invented", "felix.demo", "sara.sample"]
OTHERS = [
    "ivan.example",
    "lucia.mock",
    "theo.placeholder",
    "amara.madeup",
    "nils.pretend",
    "rosa.specimen",
    "ken.demo",
]
PEOPLE = [*SUPPORT, *PLATFORM, *FINANCE, *OTHERS]

_READ_WRITE = [Permission.MEMORIES_READ, Permission.MEMORIES_WRITE]
_SAID = [Source.USER_STATEMENT, Source.MODEL_INFERENCE]

PLAN = Plan(
    slug="demo-company",
    name="Example & Co",
    purposes=[
        PurposeSpec(
            slug="personalization",
            name="Personal help",
            retention_days=180,
            notice="Our assistants remember how you like to work, so that you need not repeat yourself.",
            translations={
                "de": {
                    "name": "Persönliche Hilfe",
                    "notice": "Unsere Assistenten merken sich, wie Sie gern arbeiten.",
                }
            },
        ),
        PurposeSpec(
            slug="food-orders",
            name="Food orders",
            basis=Basis.CONTRACT,
            retention_days=45,
            notice="The canteen’s assistant remembers what you like to eat, to suggest and place orders.",
            translations={
                "de": {
                    "name": "Essensbestellungen",
                    "notice": "Der Assistent der Kantine merkt sich, was Sie gern essen.",
                }
            },
        ),
        PurposeSpec(
            slug="coaching",
            name="Career coaching",
            basis=Basis.CONSENT,
            retention_days=365,
            notice="With your consent, the planning assistant remembers your goals and suggests training.",
            translations={
                "de": {
                    "name": "Karriereberatung",
                    "notice": "Mit Ihrer Einwilligung merkt sich der Planungsassistent Ihre Ziele.",
                }
            },
        ),
    ],
    teams=[
        TeamPlan(slug="support", members=SUPPORT),
        TeamPlan(slug="platform", members=PLATFORM),
        TeamPlan(slug="finance", members=FINANCE),
    ],
    staff=[
        StaffPlan(email=ADMIN, name="Ada Example", duties=Duties(roles=[Role.ADMIN], subject="ada.example")),
        StaffPlan(
            email=REVIEWER,
            name="Grace Sample",
            duties=Duties(roles=[Role.REVIEWER], teams=["support", "platform"]),
        ),
        StaffPlan(email=COMPLIANCE, name="Carla Placeholder", duties=Duties(roles=[Role.COMPLIANCE])),
        StaffPlan(email="otto@demo.example", name="Otto Madeup", duties=Duties(roles=[Role.AUDITOR])),
    ],
    agents=[
        AgentPlan(
            spec=AgentSpec(
                slug=HELPDESK,
                name="Helpdesk agent",
                application="helpdesk",
                sources=[
                    *_SAID,
                    Source.USER_SETTING,
                    Source.TRUSTED_SYSTEM,
                    Source.TOOL_OUTPUT,
                    Source.DOCUMENT,
                ],
                permissions=[
                    *_READ_WRITE,
                    Permission.MEMORIES_DELETE,
                    Permission.PORTAL_LINK,
                    Permission.CONSENTS_WRITE,
                    Permission.STATE_READ,
                    Permission.STATE_WRITE,
                    Permission.AUDIT_WRITE,
                ],
            )
        ),
        AgentPlan(
            spec=AgentSpec(
                slug=PLANNER,
                name="Planning agent",
                application="workspace",
                purposes=["personalization", "coaching"],
                ceiling=Sensitivity.PERSONAL,
            )
        ),
        AgentPlan(
            spec=AgentSpec(
                slug=INBOX, name="Inbox agent", application="workspace", sources=[*_SAID, Source.DOCUMENT]
            )
        ),
        AgentPlan(
            spec=AgentSpec(slug=LUNCH, name="Lunch agent", application="canteen", purposes=["food-orders"])
        ),
    ],
)

LOGO = """<svg xmlns="http://www.w3.org/2000/svg" width="170" height="36" viewBox="0 0 170 36">
<circle cx="18" cy="18" r="16" fill="#7a3e9d"/><circle cx="24" cy="13" r="7" fill="#f2b544"/>
<text x="42" y="25" textLength="124" font-family="serif" font-size="18" fill="#9259b5">Example &amp; Co</text>
</svg>"""
