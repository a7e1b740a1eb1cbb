"""Takes a model's name, revision and number type. Then, for each JSON text on standard input, prints
the CPU seconds that embedding it takes on one thread, and its vector."""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer


def main() -> None:
    name, revision, dtype = sys.argv[1:]
    torch.set_num_threads(1)
    settings = {} if dtype == "default" else {"dtype": getattr(torch, dtype)}
    model = SentenceTransformer(name, revision=revision, device="cpu", model_kwargs=settings)
    for line in sys.stdin:
        text = json.loads(line)
        start = time.process_time()
        vector = model.encode(text)
        print(json.dumps([time.process_time() - start, vector.tolist()]), flush=True)


main()
