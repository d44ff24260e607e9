from dataclasses import asdict

import numpy as np

from memories.language import classifiers, encoder, encoder_files
from training import examples, fitting


def main() -> None:
    known = examples.load()
    print(f"Reading {len(known):,} examples, and fitting six times. This takes about ten minutes.")
    read = encoder.Encoder(encoder_files.prepare()).run([each.text for each in known])
    tokens = {position: features for position, _vector, features in read}
    fitted, held_out = fitting.fit(known, [tokens[position] for position in range(len(known))])
    np.savez_compressed(classifiers.WEIGHTS, **asdict(fitted))
    print("Of the examples that a fit had not seen:")
    for labels, share in fitting.FALSE_ALARMS.items():
        columns = [fitting.LABELS.index(label) for label in labels]
        fired = (held_out - fitted.thresholds)[:, columns].max(axis=1) >= 0
        caught = fired[[not each.labels.isdisjoint(labels) for each in known]].mean()
        print(f"{caught:4.0%} caught, with {share:.2%} of harmless ones: {', '.join(labels)}")


main()
