package store

import (
	"database/sql/driver"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// protoColumn stores a message in a column, in the message's wire format.
type protoColumn struct{ message proto.Message }

// Value implements [driver.Valuer].
func (c protoColumn) Value() (driver.Value, error) { return proto.Marshal(c.message) }

// Scan implements [database/sql.Scanner].
func (c protoColumn) Scan(value any) error {
	bytes, ok := value.([]byte)
	if !ok && value != nil {
		return fmt.Errorf("%w: a %T is not a stored message", ErrDamaged, value)
	}
	if err := proto.Unmarshal(bytes, c.message); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
