// Package trouvev1 is the Go form of Trouve's gRPC API. It is generated from the
// proto files beside it, whose comments are the API reference.
package trouvev1
