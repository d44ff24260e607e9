from datetime import UTC, datetime, time, timedelta

from django.utils.dateparse import parse_date

from workflows.backlog import backlog


def test_a_request_is_overdue_once_its_last_day_has_ended_at_the_desk(acme, desk, clock):
    acme.agent.remember("Likes tea")
    desk.configure(time_zone="Pacific/Auckland")
    due_on = parse_date(desk.read(desk.file("access"))["due_on"])

    def overdue_at(hour):
        clock.move_to(datetime.combine(due_on, time(), UTC) + timedelta(hours=hour))
        with acme.entered():
            return backlog(acme.system)["overdue_requests"]

    assert (overdue_at(6), overdue_at(18)) == (0, 1)
