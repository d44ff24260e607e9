"""Fits the portal's topics to the notes in `updates`, by their attributes."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from memories.language.encoder import Encoder
from memories.language.features import unit_rows
from training import examples, pairs

ATTRIBUTES = {
    "home": """residence housing shipping_address car commute heating rent garden parking driving_licence
        timezone""",
    "people": "name relationship partner children pet childcare emergency_contact pet_food custody",
    "work": """job_title employer manager studies working_hours work_location office team project deadline
        meeting_time owner on_call school certification thesis_topic employment_type""",
    "food": "diet drink",
    "leisure": "hobby exercise trip airline seat_preference room_preference instrument game gym volunteering",
    "health": "medication doctor smoking injury allergy weight pregnancy glasses sleep",
    "accounts": """plan payment_method billing_cycle billing_address bank budget price loyalty_tier
        renewal_date subscription order_status ticket_status discount provider salary credit_limit
        account_manager""",
    "devices": """phone_device computer operating_system editor tool database hosting framework version ci
        programming_language package_manager branch""",
    "contact": """answer_style form_of_address contact_channel contact_time reply_language newsletter email
        phone_number""",
}


def train(encoder: Encoder) -> dict[str, Any]:
    topic_of = {f"[{name}]": topic for topic, names in ATTRIBUTES.items() for name in names.split()}
    known = {
        text: topic_of[block.attribute]
        for block in pairs.load()
        if block.attribute in topic_of
        for text in [block.older, *block.same, *block.updates]
    }
    known |= {each.text: topic for each in examples.load("topics") for topic in each.labels}
    vectors, topics = unit_rows(encoder.vectors(list(known))), list(known.values())
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
    print(f"{cross_val_score(model, vectors, topics).mean():.0%} of unseen ones get their topic")
    model.fit(vectors, topics)
    return {"names": model.classes_, "weights": model.coef_.T.astype(np.float32), "bias": model.intercept_}
