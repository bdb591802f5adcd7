package userfile

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// EnumChoices returns the values of one of the API's enums as users spell them:
// RUN_MODE_FULL_REFRESH is full_refresh. The unspecified value is left out.
func EnumChoices(enum protoreflect.EnumDescriptor) []string {
	values, prefix := enum.Values(), enumPrefix(enum)
	var choices []string
	for i := range values.Len() {
		if value := values.Get(i); value.Number() != 0 {
			choices = append(choices, strings.ToLower(strings.TrimPrefix(string(value.Name()), prefix)))
		}
	}
	return choices
}

// EnumNumber returns the value that one of the [EnumChoices] stands for. For any
// other text it returns the unspecified value.
func EnumNumber(enum protoreflect.EnumDescriptor, choice string) protoreflect.EnumNumber {
	value := enum.Values().ByName(protoreflect.Name(enumPrefix(enum) + strings.ToUpper(choice)))
	if value == nil {
		return 0
	}
	return value.Number()
}

func enumPrefix(enum protoreflect.EnumDescriptor) string {
	return strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
}

// Enum reads one of the [EnumChoices] as [Reader.Choice] does. It returns the
// unspecified value for a null or after an error.
func (r *Reader) Enum(f Field, enum protoreflect.EnumDescriptor) protoreflect.EnumNumber {
	choices := EnumChoices(enum)
	i := r.Choice(f, choices)
	if i < 0 {
		return 0
	}
	return EnumNumber(enum, choices[i])
}
