"""Run a Trouve project as an orchestrator's task does. It exits 0 only if the run succeeded.

The bearer token, if the services need one, comes from $TROUVE_TOKEN.
"""

import argparse
import os
import signal
import sys
from pathlib import Path

import grpc
from google.protobuf import json_format

from trouve.v1 import planner_pb2, run_pb2
from trouve_client import Client, connect, diagnostics

EXIT_RUN_FAILED, EXIT_CALL_FAILED = 1, 2


def follow(client: Client, run_id: str, after_sequence: int) -> int:
    """Print a run's progress until it ends, and return the exit code."""
    for event in client.follow(run_id, after_sequence):
        match event.WhichOneof("detail"):
            case "step_started":
                print(event.sequence, event.step_started.trouve, "started", flush=True)
            case "step_finished":
                step = event.step_finished
                print(event.sequence, step.trouve, run_pb2.StepState.Name(step.state), step.error.message, flush=True)
    run = client.get(run_id)
    print(run_id, run_pb2.RunState.Name(run.state), "in attempt", run.attempt)
    return 0 if run.state == run_pb2.RUN_STATE_SUCCEEDED else EXIT_RUN_FAILED


def run(client: Client, request_file: Path, run_id: str) -> int:
    """Be the task. Running it again rejoins or retries the run, and killing it cancels the run."""
    request = json_format.Parse(request_file.read_bytes(), planner_pb2.PlanRequest())
    request.run_id = run_id
    plan = client.plan(request)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        accepted = client.start(plan)
        print("joined" if accepted.joined else "started", run_id, flush=True)
        return follow(client, run_id, accepted.after_sequence)
    except KeyboardInterrupt:
        return cancel(client, run_id)


def cancel(client: Client, run_id: str) -> int:
    """Stop a run, and wait until its statements have."""
    return follow(client, run_id, client.cancel(run_id).last_sequence)


def print_error(error: grpc.RpcError) -> None:
    """Print why a call failed: every diagnostic if it has any, and otherwise its message."""
    lines = [
        f"{d.file or d.trouve or d.field}:{d.line}: {d.message} [{d.code}] {d.fix}".rstrip() for d in diagnostics(error)
    ]
    print(f"{error.code().name}:", "\n".join(lines) or error.details(), file=sys.stderr)


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--planner", default="127.0.0.1:7070", metavar="ADDR")
    parser.add_argument("--executor", default="127.0.0.1:7071", metavar="ADDR")
    parser.add_argument("--tls-ca", type=Path, metavar="FILE", help="use TLS, and trust this authority")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in {
        "run": "plan a request, and start, rejoin or retry its run",
        "follow": "rejoin a run",
        "cancel": "stop a run",
        "retry": "finish a run that failed or was cancelled",
    }.items():
        commands.add_parser(name, help=summary).add_argument("run_id")
    commands.choices["run"].add_argument("request", type=Path, help="what `trouve plan --output request` prints")
    commands.choices["follow"].add_argument("--after", type=int, default=0, help="the last event already seen")
    return parser.parse_args()


def main() -> int:
    """Carry out the command, and return the exit code."""
    args = parse_arguments()
    tls = grpc.ssl_channel_credentials(args.tls_ca.read_bytes()) if args.tls_ca else None
    with connect(args.planner, tls) as planner, connect(args.executor, tls) as executor:
        client = Client(planner, executor, os.environ.get("TROUVE_TOKEN", ""))
        try:
            match args.command:
                case "run":
                    return run(client, args.request, args.run_id)
                case "follow":
                    return follow(client, args.run_id, args.after)
                case "cancel":
                    return cancel(client, args.run_id)
                case _:
                    return follow(client, args.run_id, client.retry(args.run_id))
        except grpc.RpcError as error:
            print_error(error)
            return EXIT_CALL_FAILED


if __name__ == "__main__":
    sys.exit(main())
