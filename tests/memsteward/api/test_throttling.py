from tests.world import refusal


def test_a_key_over_its_limit_is_told_when_to_come_back(acme, settings, clock):
    settings.RATE_LIMIT = 2
    replies = [acme.agent.write(f"Has {count} bicycles") for count in (2, 3, 4)]
    assert [reply.status_code for reply in replies[:2]] == [201, 201]
    assert refusal(replies[2]) == (429, "rate_limited")
    assert len(acme.planner.results("/memories", subject="alice")) == 2

    clock.shift(int(replies[2]["Retry-After"]) + 1)
    assert acme.agent.write("Has 4 bicycles").status_code == 201
