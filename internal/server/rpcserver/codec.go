package rpcserver

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/trouve-sql/trouve/internal/limits"
)

// boundedCodec stops decoding a request at the first Trouve or step past the
// limit, which is all that the service needs in order to refuse it. An empty one
// is two bytes on the wire and hundreds in memory, so a small request could
// otherwise exhaust the memory before anything had counted them.
//
// The refusal is left to the service, as gRPC reports a codec's error as INTERNAL.
type boundedCodec struct{ encoding.CodecV2 }

func (c boundedCodec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok {
		return c.CodecV2.Unmarshal(data, v)
	}
	room := limits.Trouves
	return proto.Unmarshal(cut(data.Materialize(), message.ProtoReflect().Descriptor(), &room), message)
}

// cut returns an encoded message up to the Trouve or step that takes room below
// zero. It leaves what is malformed for the decoder to report.
func cut(wire []byte, message protoreflect.MessageDescriptor, room *int) []byte {
	for end := 0; end < len(wire); {
		start := end
		number, kind, length := protowire.ConsumeField(wire[start:])
		if length < 0 {
			break
		}
		end += length
		field := message.Fields().ByNumber(number)
		if field == nil || field.Message() == nil || kind != protowire.BytesType {
			continue
		}
		switch field.Message().FullName() {
		case "trouve.v1.Trouve", "trouve.v1.Step":
			if *room--; *room < 0 {
				return wire[:end]
			}
		case "trouve.v1.Plan":
			_, _, tagLength := protowire.ConsumeTag(wire[start:])
			plan, _ := protowire.ConsumeBytes(wire[start+tagLength:])
			if plan = cut(plan, field.Message(), room); *room < 0 {
				tagEnd := start + tagLength
				return protowire.AppendBytes(wire[:tagEnd:tagEnd], plan)
			}
		}
	}
	return wire
}
