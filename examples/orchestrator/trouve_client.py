"""A small client for Trouve's services, to copy into an orchestrator's task."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import grpc

from trouve.v1 import executor_pb2, executor_pb2_grpc, plan_pb2, planner_pb2, planner_pb2_grpc, run_pb2

T = TypeVar("T")

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", 256 << 20),  # plans can pass gRPC's default of 4 MiB
    ("grpc.keepalive_time_ms", 20_000),  # notice a dead executor during a long statement
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 2_000),
]
RETRY_DELAY_SECONDS = 0.5


def connect(address: str, credentials: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    """Return a channel to a service, in plain text if there are no TLS credentials."""
    if credentials is None:
        return grpc.insecure_channel(address, CHANNEL_OPTIONS)
    return grpc.secure_channel(address, credentials, CHANNEL_OPTIONS)


class Client:
    """Plans runs and controls them.

    Every call is repeated while a service is UNAVAILABLE, for up to `patience` seconds.
    Other failures raise grpc.RpcError. Failed SQL is not one: it arrives as an event.
    """

    def __init__(self, planner: grpc.Channel, executor: grpc.Channel, token: str = "", patience: float = 120) -> None:
        self._planner = planner_pb2_grpc.PlannerServiceStub(planner)
        self._executor = executor_pb2_grpc.ExecutorServiceStub(executor)
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._patience = patience

    def plan(self, request: planner_pb2.PlanRequest) -> plan_pb2.Plan:
        """Return the plan for a request. The same request and run id give the same plan."""
        response: planner_pb2.PlanResponse = self._call(self._planner.Plan, request)
        return response.plan

    def start(self, plan: plan_pb2.Plan) -> executor_pb2.Accepted:
        """Start the plan's run, join it if it exists, or retry it if it has failed."""

        def first_message() -> executor_pb2.Accepted:
            request = executor_pb2.ExecuteRequest(plan=plan, retry=True)
            stream = self._executor.Execute(request, metadata=self._metadata)
            response: executor_pb2.ExecuteResponse = next(stream)
            stream.cancel()  # hanging up leaves the run going
            return response.accepted

        return self._persist(first_message)

    def follow(self, run_id: str, after_sequence: int = 0) -> Iterator[run_pb2.Event]:
        """Yield each event after `after_sequence` once, in order, until the run ends."""
        while True:
            request = executor_pb2.WatchRunRequest(run_id=run_id, after_sequence=after_sequence)
            try:
                for response in self._executor.WatchRun(request, metadata=self._metadata):
                    after_sequence = response.event.sequence
                    yield response.event
                return
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
            time.sleep(RETRY_DELAY_SECONDS)
            self.get(run_id)  # waits until an executor answers, or gives up

    def get(self, run_id: str) -> run_pb2.Run:
        """Return the summary of a run."""
        request = executor_pb2.GetRunRequest(run_id=run_id)
        response: executor_pb2.GetRunResponse = self._call(self._executor.GetRun, request)
        return response.run

    def cancel(self, run_id: str) -> run_pb2.Run:
        """Tell a run to stop, without waiting until it has."""
        request = executor_pb2.CancelRunRequest(run_id=run_id)
        response: executor_pb2.CancelRunResponse = self._call(self._executor.CancelRun, request)
        return response.run

    def retry(self, run_id: str) -> int:
        """Reopen a run that did not succeed, and return the sequence number to follow it after."""
        request = executor_pb2.RetryRunRequest(run_id=run_id)
        response: executor_pb2.RetryRunResponse = self._call(self._executor.RetryRun, request)
        return response.after_sequence

    def _call(self, method: Callable[..., T], request: object) -> T:
        return self._persist(lambda: method(request, metadata=self._metadata))

    def _persist(self, call: Callable[[], T]) -> T:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return call()
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE or time.monotonic() > deadline:
                    raise
            time.sleep(RETRY_DELAY_SECONDS)
