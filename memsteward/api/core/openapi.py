import re

from drf_spectacular.openapi import AutoSchema


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """Name it for its route, as in postReviewsByIdApprove: no two routes can collide."""
        steps = self.path.removeprefix("/api/v1/").replace("{", "by/").replace("}", "")
        return self.method.lower() + "".join(word.title() for word in re.split(r"\W|_", steps))
