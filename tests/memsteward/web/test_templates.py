import re
from pathlib import Path

TEMPLATES = Path(__file__).parents[3] / "templates"


def test_no_formatting_shows_in_text_that_keeps_its_line_breaks():
    """The class `words` is `white-space: pre-wrap`. Put `{# djangofmt:ignore #}` above one that is long."""
    elements = [
        (path.relative_to(TEMPLATES).as_posix(), found["content"])
        for path in TEMPLATES.rglob("*.html")
        for found in re.finditer(
            r'<(\w+)\s[^<>]*?class="[^"]*\bwords\b[^>]*>(?P<content>.*?)</\1>', path.read_text(), re.DOTALL
        )
    ]
    assert len(elements) > 50
    trimmed = re.compile(r"{% blocktranslate trimmed.*?{% endblocktranslate %}", re.DOTALL)
    assert [name for name, content in elements if "\n" in trimmed.sub("", content)] == []
