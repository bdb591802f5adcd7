// Package client calls Trouve's planner and executor from Go.
//
// [Dial] connects to a service. [NewPlanner] and [NewExecutor] wrap that
// connection, or any other gRPC connection. Requests and results are the
// messages of package trouvev1, whose comments are the API's reference.
//
// An error from a service is a gRPC status: read it with status.Code, [Reason]
// and [Diagnostics]. Failed SQL is not an error. It is reported in a run's
// events, the last of which holds the run's state.
//
// Planners and executors are safe for concurrent use.
package client
