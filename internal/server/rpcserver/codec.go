package rpcserver

import (
	"fmt"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/trouve-sql/trouve/internal/limits"
)

// deferringCodec leaves a request encoded, by storing all of its bytes as the
// message's unknown fields. [admission] measures those bytes and then decodes them.
//
// The codec cannot do that work itself. It has no context with which to wait, and
// gRPC reports each of its errors as INTERNAL.
type deferringCodec struct{ encoding.CodecV2 }

func (deferringCodec) Unmarshal(data mem.BufferSlice, request any) error {
	message, ok := request.(proto.Message)
	if !ok {
		return fmt.Errorf("%T is not a protobuf message", request)
	}
	message.ProtoReflect().SetUnknown(data.Materialize())
	return nil
}

// takeEncoded returns the bytes that [deferringCodec] stored, and empties the message.
func takeEncoded(message proto.Message) []byte {
	encoded := message.ProtoReflect().GetUnknown()
	proto.Reset(message)
	return encoded
}

// A longListError says that a list or map has more than [limits.ListLength] items.
type longListError struct {
	path string // such as trouves[3].columns
}

func (e *longListError) Error() string {
	return fmt.Sprintf("there are more items than the limit of %d in one list or map", limits.ListLength)
}

// countItems returns how many items the lists and maps of an encoded message have,
// at every depth. An empty item is two bytes on the wire and can be hundreds in
// memory, so items must be counted before they are decoded.
//
// It stops at bytes that are malformed, or nested deeper than maxDepth, and leaves
// those for the decoder to report.
func countItems(encoded []byte, message protoreflect.MessageDescriptor, maxDepth int) (int, *longListError) {
	fields := message.Fields()
	lengths := make([]int, fields.Len()) // of each list, by the index of its field
	total := 0
	for len(encoded) > 0 && maxDepth > 0 {
		number, content, size := nextField(encoded)
		if size < 0 {
			break
		}
		encoded = encoded[size:]
		field := fields.ByNumber(number)
		if field == nil {
			continue
		}

		position := lengths[field.Index()]
		if field.Cardinality() == protoreflect.Repeated {
			items := itemsIn(field, content)
			total += items
			lengths[field.Index()] += items
			if lengths[field.Index()] > limits.ListLength {
				return 0, &longListError{path: string(field.Name())}
			}
		}
		if field.Message() != nil {
			nested, tooLong := countItems(content, field.Message(), maxDepth-1)
			if tooLong != nil {
				return 0, &longListError{path: pathOf(field, position) + "." + tooLong.path}
			}
			total += nested
		}
	}
	return total, nil
}

// nextField reads the first field of an encoded message. Its content is nil unless
// the field is length-delimited, and its size is negative if the field is malformed.
func nextField(encoded []byte) (number protowire.Number, content []byte, size int) {
	number, wireType, size := protowire.ConsumeField(encoded)
	if size >= 0 && wireType == protowire.BytesType {
		_, _, tagSize := protowire.ConsumeTag(encoded)
		content, _ = protowire.ConsumeBytes(encoded[tagSize:])
	}
	return number, content, size
}

// itemsIn returns how many items one occurrence of a repeated field can hold.
func itemsIn(field protoreflect.FieldDescriptor, content []byte) int {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.StringKind, protoreflect.BytesKind:
		return 1
	default:
		// Numbers can be packed together, each into as little as one byte.
		return max(len(content), 1)
	}
}

func pathOf(field protoreflect.FieldDescriptor, position int) string {
	if field.IsList() {
		return fmt.Sprintf("%s[%d]", field.Name(), position)
	}
	return string(field.Name())
}
