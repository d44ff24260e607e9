"""Memory that the company kept before it had Memsteward."""

from memsteward.demo import company
from memsteward.demo.stage import Stage, Story
from workflows.exchange.connections import scans, setup
from workflows.exchange.connections.stores import sample


def an_older_store(stage: Stage) -> Story:
    yield 0
    admin = stage.staff(company.ADMIN)
    connection = setup.add_connection(admin, "The old chat bot’s notes", sample.KIND.name, {})
    setup.try_connection(admin, connection.id)
    scans.start_scan(admin, connection.id)
