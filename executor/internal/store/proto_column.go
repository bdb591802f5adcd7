package store

import (
	"bytes"
	"compress/gzip"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"
)

// protoColumn stores a message in a column, in the message's wire format.
type protoColumn struct{ message proto.Message }

// compressFrom is the size from which a message is stored with gzip. SQLite makes
// several copies of a value outside Go's heap, which for a large plan could exhaust
// the executor's memory.
const compressFrom = 16 << 20

// gzipStart is how gzip's output begins. No message's wire format begins so.
var gzipStart = []byte{0x1f, 0x8b}

// Value implements [driver.Valuer].
func (c protoColumn) Value() (driver.Value, error) {
	encoded, err := proto.Marshal(c.message)
	if err != nil || len(encoded) < compressFrom {
		return encoded, err
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err = writer.Write(encoded)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

func decompress(stored []byte) ([]byte, error) {
	if !bytes.HasPrefix(stored, gzipStart) {
		return stored, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// Scan implements [database/sql.Scanner].
func (c protoColumn) Scan(value any) error {
	stored, ok := value.([]byte)
	if !ok && value != nil {
		return fmt.Errorf("%w: a %T is not a stored message", ErrDamaged, value)
	}
	encoded, err := decompress(stored)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if err := proto.Unmarshal(encoded, c.message); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
