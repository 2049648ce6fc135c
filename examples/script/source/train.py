"""Logs times, a run id and its own paths around a seeded result."""
import json
import logging
import random
import time
import uuid
from datetime import datetime, timezone
from pathlib import Path

SEED = 7

out = Path("out").resolve()
logging.basicConfig(filename=out / "train.log", level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
run_id = str(uuid.uuid4())
started = datetime.now(timezone.utc).isoformat()
logging.info("run %s of %s", run_id, Path(__file__).resolve())

draw = random.Random(SEED)
epochs = []
for epoch in range(1, 4):
    start = time.perf_counter()
    time.sleep(random.uniform(0.01, 0.2))
    loss = round(draw.random() / epoch, 4)
    epochs.append({"epoch": epoch, "loss": loss, "seconds": round(time.perf_counter() - start, 3)})
    logging.info("epoch %d: loss %s in %ss", epoch, loss, epochs[-1]["seconds"])

result = {"run_id": run_id, "started": started, "log": str(out / "train.log"), "epochs": epochs}
(out / "result.json").write_text(json.dumps(result, indent=2) + "\n")
logging.info("wrote %s", out / "result.json")
