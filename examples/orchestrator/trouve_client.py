"""A small client for Trouve's services, to copy into an orchestrator's task."""

import logging
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import grpc
from google.protobuf import any_pb2, empty_pb2
from google.protobuf.unknown_fields import UnknownFieldSet

from trouve.v1 import diagnostic_pb2, executor_pb2, executor_pb2_grpc, plan_pb2, planner_pb2, planner_pb2_grpc, run_pb2

T = TypeVar("T")
log = logging.getLogger(__name__)

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", 256 << 20),  # plans can pass gRPC's default of 4 MiB
    ("grpc.max_metadata_size", 16 << 20),  # the details of an error can pass the default of 8 KiB
    ("grpc.absolute_max_metadata_size", 16 << 20),
    ("grpc.keepalive_time_ms", 20_000),  # notice a dead executor during a long statement
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 2_000),
]
RETRY_DELAY_SECONDS = 0.5
STATUS_DETAILS_FIELD = 3  # of google.rpc.Status


def connect(address: str, credentials: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    """Return a channel to a service, in plain text if there are no TLS credentials."""
    if credentials is None:
        return grpc.insecure_channel(address, CHANNEL_OPTIONS)
    return grpc.secure_channel(address, credentials, CHANNEL_OPTIONS)


def diagnostics(error: grpc.RpcError) -> list[diagnostic_pb2.Diagnostic]:
    """Return every error for which a request was refused. The error's own message has only the first few."""
    found = diagnostic_pb2.Diagnostics()
    # Reading the status as unknown fields saves a dependency on grpcio-status.
    fields = UnknownFieldSet(empty_pb2.Empty.FromString(_status_of(error)))
    for field in (fields[i] for i in range(len(fields))):
        if field.field_number == STATUS_DETAILS_FIELD:
            any_pb2.Any.FromString(field.data).Unpack(found)  # Details of other types are skipped.
    return list(found.diagnostics)


def _status_of(error: grpc.RpcError) -> bytes:
    """Return the encoded google.rpc.Status of an error. It is empty unless one of Trouve's services answered."""
    status: bytes = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    return status


class Client:
    """Plans runs and controls them.

    Once a service has answered, a call to it is repeated while it is UNAVAILABLE, for up to
    `retry_timeout` seconds. Before that, the address or the TLS settings are more likely wrong.
    Other failures raise grpc.RpcError. Failed SQL is not one: it arrives as an event.
    """

    def __init__(
        self, planner: grpc.Channel, executor: grpc.Channel, token: str = "", retry_timeout: float = 120
    ) -> None:
        self._planner = planner_pb2_grpc.PlannerServiceStub(planner)
        self._executor = executor_pb2_grpc.ExecutorServiceStub(executor)
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._retry_timeout = retry_timeout
        self._reached: set[object] = set()

    def plan(self, request: planner_pb2.PlanRequest) -> plan_pb2.Plan:
        """Return the plan for a request. The same request and run id give the same plan."""
        response: planner_pb2.PlanResponse = self._call(self._planner, self._planner.Plan, request)
        return response.plan

    def start(self, plan: plan_pb2.Plan) -> executor_pb2.Accepted:
        """Start the plan's run, join it if it exists, or retry it if it has failed."""

        def first_message() -> executor_pb2.Accepted:
            request = executor_pb2.ExecuteRequest(plan=plan, retry=True)
            stream = self._executor.Execute(request, metadata=self._metadata)
            response: executor_pb2.ExecuteResponse = next(stream)
            stream.cancel()  # hanging up leaves the run going
            return response.accepted

        return self._retry(self._executor, first_message)

    def follow(self, run_id: str, after_sequence: int = 0) -> Iterator[run_pb2.Event]:
        """Yield each event after `after_sequence` once, in order, until the run ends."""
        while True:
            request = executor_pb2.WatchRunRequest(run_id=run_id, after_sequence=after_sequence)
            try:
                for response in self._executor.WatchRun(request, metadata=self._metadata):
                    self._reached.add(self._executor)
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
        response: executor_pb2.GetRunResponse = self._call(self._executor, self._executor.GetRun, request)
        return response.run

    def cancel(self, run_id: str) -> run_pb2.Run:
        """Tell a run to stop, without waiting until it has."""
        request = executor_pb2.CancelRunRequest(run_id=run_id)
        response: executor_pb2.CancelRunResponse = self._call(self._executor, self._executor.CancelRun, request)
        return response.run

    def retry(self, run_id: str) -> int:
        """Reopen a run that did not succeed, and return the sequence number to follow it after."""
        request = executor_pb2.RetryRunRequest(run_id=run_id)
        response: executor_pb2.RetryRunResponse = self._call(self._executor, self._executor.RetryRun, request)
        return response.after_sequence

    def _call(self, service: object, method: Callable[..., T], request: object) -> T:
        return self._retry(service, lambda: method(request, metadata=self._metadata))

    def _retry(self, service: object, call: Callable[[], T]) -> T:
        deadline = time.monotonic() + self._retry_timeout
        warned = False
        while True:
            try:
                response = call()
            except grpc.RpcError as error:
                if _status_of(error):
                    self._reached.add(service)
                is_outage = error.code() == grpc.StatusCode.UNAVAILABLE and service in self._reached
                if not is_outage or time.monotonic() > deadline:
                    raise
                if not warned:
                    log.warning("The service is unavailable, calling again: %s", error.details())
                    warned = True
                time.sleep(RETRY_DELAY_SECONDS)
            else:
                self._reached.add(service)
                return response
