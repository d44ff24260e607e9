"""What the words beside a number say that it is."""

from memories.screening.rules import Match, after, before, has, words

_OTHER_NUMBER = words(r"""
    orders?, invoices?, tracking, ticket, case, ref, reference, serial, sku, isbn, ean, upc, imei, part, id
    uuid, version, build, timestamp, epoch, transaction, confirmation, booking, shipment, parcel, po, model
    policy, licen[cs]e, zip, postcode, postal code, barcode, (?:created|updated|expires) at
""")
_LINK = r"(?:\W{1,3}(?:number|num|no|nr|code|is|was)\b){0,2}\W{0,4}$"
_UNIT = words("""
    eur, usd, gbp, euros?, dollars, pounds, km, miles, kg, bytes, ms, rows, users, people, times, steps
""")


def is_some_other_number(match: Match) -> bool:
    """It is labelled as an order, a version or the like, or it is an amount."""
    return has(rf"{_OTHER_NUMBER}{_LINK} | [$€£¥]\s?$", before(match)) or has(
        rf"^\s?(?:{_UNIT}|[%€])", after(match)
    )
