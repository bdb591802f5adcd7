package query

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
)

// digest hashes the code. Ledgers store the result, so it must not change from
// one version to the next. Words fold to upper case, except in VARIANT paths.
func (c *compiler) digest() string {
	text, inPath := c.bytes[:0], false
	for i, t := range c.code {
		if t.IsName() {
			continuesPath := c.token(i-1).Is(".") && (inPath || c.token(i-2).Is("]"))
			inPath = continuesPath || c.token(i-1).Is(":")
		}
		if t.Kind == sqllex.Macro {
			text = append(text, '{')
		}
		for _, b := range []byte(t.Text) {
			if t.Kind == sqllex.Word && !inPath && 'a' <= b && b <= 'z' {
				b -= 'a' - 'A'
			}
			text = append(text, b)
		}
		text = append(text, 0)
	}
	c.bytes = text
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
