from drf_spectacular.openapi import AutoSchema


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """Name an operation after its view, which gives generated clients readable methods."""
        return f"{self.method.lower()}{type(self.view).__name__}"
