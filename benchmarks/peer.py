"""Prints agentdebugx's seconds of CPU over a file: to diagnose only, then from file to result.

It runs in an environment of its own, which `make bench` sets up.
"""

import json
import sys
import time
from pathlib import Path

from agentdebug.diagnose.pipeline import DiagnosePipeline
from agentdebug.ingest.adapters.importers import convert_payload

pipeline = DiagnosePipeline.local_default()
diagnosing = 0.0
began = time.process_time()
for record in json.loads(Path(sys.argv[1]).read_bytes()):
    trajectory = convert_payload({"messages": record["messages"]})
    start = time.process_time()
    pipeline.run(trajectory)
    diagnosing += time.process_time() - start
print(diagnosing, time.process_time() - began)
