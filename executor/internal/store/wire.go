package store

import (
	"database/sql/driver"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// wire is a message as a column, in its wire format.
type wire struct{ proto.Message }

// Value implements [driver.Valuer].
func (w wire) Value() (driver.Value, error) { return proto.Marshal(w.Message) }

// Scan implements [database/sql.Scanner].
func (w wire) Scan(column any) error {
	bytes, ok := column.([]byte)
	if !ok && column != nil {
		return fmt.Errorf("a %T is not a stored message", column)
	}
	return proto.Unmarshal(bytes, w.Message)
}
